package dev.millrace.runner.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.spark.SparkSettings;
import dev.millrace.protocol.DriverApi;
import dev.millrace.protocol.DriverSettings;
import dev.millrace.protocol.StaticSettings;
import dev.millrace.report.Problem;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.rpc.RpcEndpointAddress;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.internal.SQLConf$;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodSparkTest {
    @TempDir
    Path folder;

    @Test
    void aDriverAloneListensOnLoopbackAndCountsItsOwnCores() throws IOException {
        assertThat(settings(null, Map.of()))
                .containsEntry("spark.master", "local[3]")
                .containsEntry("spark.executor.cores", "3")
                .containsEntry("spark.driver.bindAddress", "127.0.0.1")
                .containsEntry("spark.authenticate", "true");
    }

    @Test
    void aRangeOfExecutorsIsAllocatedDynamicallyAndAFixedNumberIsNot() throws IOException {
        assertThat(settings(executors(1, 8, 4096), Map.of()))
                .containsEntry("spark.dynamicAllocation.enabled", "true")
                .containsEntry("spark.dynamicAllocation.minExecutors", "1")
                .containsEntry("spark.dynamicAllocation.maxExecutors", "8");
        assertThat(settings(executors(2, 2, 4096), Map.of()))
                .containsEntry("spark.executor.instances", "2")
                .containsEntry("spark.executor.cores", "2")
                .doesNotContainKey("spark.dynamicAllocation.enabled");
    }

    @ParameterizedTest
    @CsvSource({"1024, 512m, 512m", "2048, 1434m, 614m", "10240, 7168m, 3072m"})
    void heapAndOverheadAddUpToTheContainer(long memory, String heap, String overhead) throws IOException {
        assertThat(settings(executors(1, 1, memory), Map.of()))
                .containsEntry("spark.executor.memory", heap)
                .containsEntry("spark.executor.memoryOverhead", overhead);
    }

    @ParameterizedTest
    @CsvSource({"10.0.0.1, 10.0.0.1", "fd00:10:244::a, [fd00:10:244::a]"})
    void executorsCanReadTheDriversAddress(String podIp, String host) throws IOException {
        var pod = PodSpark.prepare(
                new DriverSettings("shop", "orders-1", false, 3, false, executors(1, 1, 2048)),
                podIp,
                "s3cret",
                folder);
        Map<String, String> settings = pod.settings(Map.of());

        String url = RpcEndpointAddress.apply(settings.get("spark.driver.host"), 7078, "scheduler")
                .toString();

        assertThat(RpcEndpointAddress.apply(url).rpcAddress().hostPort()).isEqualTo(host + ":7078");
        assertThat(InetAddress.getByName(settings.get("spark.driver.bindAddress")))
                .isEqualTo(InetAddress.getByName(podIp));
    }

    @Test
    void theOperatorKnowsEverySettingThatSparkTakesOnlyAsItStarts() {
        // Naming one of a library's settings registers them all.
        assertThat(DeltaSQLConf.DELTA_COLLECT_STATS()).isNotNull();

        assertThat(SQLConf$.MODULE$.getConfigEntries())
                .map(entry -> entry.key())
                .filteredOn(key -> StaticSettings.contains(key) != SparkSettings.isFixedAtStart(key))
                .isEmpty();
    }

    @Test
    void tooLittleMemoryNamesTheField() {
        assertThatThrownBy(() -> settings(executors(1, 1, 512), Map.of()))
                .hasMessageContainingAll("spec.compute.executors.memory", "at least 1Gi");
    }

    @Test
    void theTokenIsInNoSetting() throws IOException {
        Map<String, String> settings = settings(executors(1, 1, 2048), Map.of());
        assertThat(settings.toString()).doesNotContain("s3cret");
        assertThat(Path.of(settings.get("spark.authenticate.secret.file"))).hasContent("s3cret");
    }

    @Test
    void aPipelineMayTuneSparkButNotReshapeItsPods() throws IOException {
        var configuration = Map.of(
                "spark.authenticate", "false",
                "spark.kubernetes.namespace", "other",
                "spark.dynamicAllocation.shuffleTracking.timeout", "5s",
                "spark.sql.shuffle.partitions", "7");
        assertThat(settings(executors(0, 2, 2048), configuration))
                .containsEntry("spark.authenticate", "true")
                .containsEntry("spark.kubernetes.namespace", "shop")
                .containsEntry("spark.dynamicAllocation.shuffleTracking.timeout", "5s")
                .containsEntry("spark.sql.shuffle.partitions", "7");
        assertThat(PodSpark.ignored(configuration.keySet()))
                .map(Problem::message)
                .satisfiesExactly(
                        first -> assertThat(first).contains("spark.authenticate"),
                        second -> assertThat(second).contains("spark.kubernetes.namespace"));
    }

    private Map<String, String> settings(DriverSettings.Executors executors, Map<String, String> configuration)
            throws IOException {
        var settings = new DriverSettings("shop", "orders-1", false, 3, false, executors);
        return PodSpark.prepare(settings, "10.0.0.1", "s3cret", folder).settings(configuration);
    }

    private static DriverSettings.Executors executors(int min, int max, long memory) {
        var template = new PodBuilder()
                .withNewSpec()
                .addNewContainer()
                .withName(DriverApi.CONTAINER)
                .withImage("runner")
                .endContainer()
                .endSpec()
                .build();
        return new DriverSettings.Executors(min, max, "1500m", memory, template);
    }
}
