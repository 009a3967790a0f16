package dev.millrace.operator.pod;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.millrace.api.Flow;
import dev.millrace.api.PipelineUpdateSpec;
import dev.millrace.kubernetes.naming.Labels;
import dev.millrace.operator.Manifests;
import dev.millrace.operator.settings.Settings;
import dev.millrace.protocol.DriverApi;
import dev.millrace.protocol.DriverSettings;
import dev.millrace.protocol.Json;
import dev.millrace.report.ProblemException;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.VolumeMount;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodSpecsTest {
    private static final Settings SETTINGS =
            Settings.from(Map.of("MILLRACE_NAMESPACE", "millrace", "MILLRACE_RUNNER_IMAGE", "runner:1"));
    private static final PipelineUpdateSpec RUN =
            Manifests.read("{pipelineRef: {name: shop}}", PipelineUpdateSpec.class);

    @Test
    void makesEveryPodRestrictedAndGivesOnlyADriverWithExecutorsAnApiToken() throws IOException {
        var specs = specs("compute: {executors: {min: 0, max: 3, memory: 1.5Gi}}");
        var driver = specs.driver("d", PodRole.DRIVER, RUN, "token");
        var executors = settings(driver).executors();
        var tokenless = List.of(driver(""), executors.template(), specs.gitTask("g"), specs.deleteTask("x"));

        assertThat(Stream.concat(Stream.of(driver), tokenless.stream())).allSatisfy(pod -> {
            assertThat(pod.getSpec().getSecurityContext().getRunAsNonRoot()).isTrue();
            assertThat(pod.getSpec().getSecurityContext().getSeccompProfile().getType())
                    .isEqualTo("RuntimeDefault");
            assertThat(main(pod).getSecurityContext().getAllowPrivilegeEscalation())
                    .isFalse();
            assertThat(main(pod).getSecurityContext().getCapabilities().getDrop())
                    .containsExactly("ALL");
        });
        assertThat(tokenless).noneMatch(pod -> pod.getSpec().getAutomountServiceAccountToken());
        assertThat(driver.getSpec())
                .extracting("automountServiceAccountToken", "serviceAccountName")
                .containsExactly(true, "millrace-driver");
        assertThat(executors).extracting("min", "max", "memoryMiB").containsExactly(0, 3, 1536L);
        assertThat(main(executors.template()).getArgs()).isEmpty();
    }

    @Test
    void sizesTheDriverAndMountsItsClaimAndGitSecrets() throws IOException {
        var pod =
                driver("storage: {claimName: lake, subPath: prod}, sources: [{git: {url: u, secretRef: {name: a.b}}}],"
                        + " compute: {sparkUI: true, driver: {cpu: 1500m, memory: 3G}}");

        assertThat(variable(pod, DriverApi.MEMORY_MIB)).isEqualTo("2861");
        assertThat(settings(pod)).extracting("cores", "sparkUI", "reused").containsExactly(2, true, false);
        assertThat(main(pod).getVolumeMounts())
                .extracting(VolumeMount::getMountPath, VolumeMount::getSubPath)
                .containsExactly(tuple("/lake", "prod"), tuple("/var/run/millrace/git/a.b", null));
    }

    @Test
    void mountsSecretScopesOnTheDriverAndOnNoExecutor() throws IOException {
        var pod = driver(
                "secretScopes: [{name: crm}, {name: Team_A, secretRef: {name: a}}], compute: {executors: {max: 1}}");

        assertThat(main(pod).getVolumeMounts())
                .extracting(VolumeMount::getMountPath)
                .contains(DriverApi.SECRET_SCOPES + "/crm", DriverApi.SECRET_SCOPES + "/Team_A");
        assertThat(pod.getSpec().getVolumes())
                .filteredOn(volume -> volume.getSecret() != null)
                .extracting("secret.secretName")
                .containsExactly("crm", "a");
        assertThat(settings(pod).executors().template().getSpec().getVolumes())
                .allMatch(volume -> volume.getSecret() == null);
    }

    @Test
    void givesOtherPodsThatOpenTheStorageOnlyTheScopesThatItsSettingsName() {
        var specs = specs("""
                secretScopes: [{name: crm}, {name: s3}],
                configuration: {salt: '{{secrets/crm/salt}}', spark.hadoop.fs.s3a.secret.key: '{{secrets/s3/key}}'}""");

        assertThat(secrets(specs.deleteTask("x"))).containsExactly("s3");
        assertThat(secrets(specs.gitTask("g"))).isEmpty();
        assertThat(secrets(endpoint(specs, "tokens"))).containsExactly("s3", "tokens/token");
        assertThat(secrets(endpoint(specs, "s3"))).containsExactly("s3");
    }

    @Test
    void laysTemplatesOverTheDefaultsAndUnderWhatTheOperatorNeeds() throws IOException {
        var pod = driver("""
                env: [{name: A, value: "$(B) costs $$"}, {name: MILLRACE_TOKEN, value: mine}],
                compute: {
                  executors: {podTemplate: {spec: {nodeSelector: {pool: spot}, tolerations: [{key: spot}]}}},
                  podTemplate: {
                    metadata: {name: x, namespace: elsewhere, finalizers: [f], labels: {team: t, millrace.dev/role: git, millrace.dev/endpoint: push-clicks}},
                    spec: {restartPolicy: Always, nodeSelector: {pool: steady}, tolerations: [{key: data}], securityContext: {fsGroup: 7},
                           containers: [{name: proxy, image: p}, {name: spark, image: x, command: [sh], args: [x], resources: {limits: {cpu: "2"}}}]}}}
                """);
        var executor = settings(pod).executors().template();

        assertThat(pod.getMetadata())
                .extracting("name", "namespace", "finalizers")
                .containsExactly("d", "sales", List.of());
        assertThat(pod.getMetadata().getLabels())
                .containsEntry("team", "t")
                .containsEntry(Labels.ROLE, "driver")
                .doesNotContainKey(Labels.ENDPOINT);
        assertThat(pod.getSpec().getRestartPolicy()).isEqualTo("Never");
        assertThat(pod.getSpec().getSecurityContext())
                .extracting("fsGroup", "runAsNonRoot")
                .containsExactly(7L, true);
        assertThat(pod.getSpec().getContainers())
                .extracting("name", "image", "command", "args")
                .containsExactly(
                        tuple("spark", "runner:1", List.of(), List.of("driver")),
                        tuple("proxy", "p", List.of(), List.of()));
        assertThat(main(pod).getResources().getLimits()).containsOnlyKeys("cpu", "memory");
        assertThat(variable(pod, DriverApi.TOKEN)).isNull();
        assertThat(executor.getSpec().getNodeSelector()).containsEntry("pool", "spot");
        assertThat(executor.getSpec().getTolerations()).extracting("key").containsExactly("data", "spot");
        assertThat(variable(executor, "A")).isEqualTo("$(B) costs $$");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            compute: {podTemplate: {nodeSelector: {a: b}}}                 | takes only metadata and spec
            compute: {podTemplate: {spec: {containers: {name: spark}}}}    | containers a list
            compute: {podTemplate: {spec: {tolerations: {key: a}}}}        | tolerations
            compute: {podTemplate: {metadata: [a]}}                        | metadata
            env: [{name: A, value: {b: c}}]                                | value
            """)
    void refusesFieldsThatMakeNoPod(String fields, String message) {
        assertThatThrownBy(() -> driver(fields))
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining(message);
    }

    private static PodSpecs specs(String fields) {
        var pipeline = Manifests.pipeline("shop", fields);
        pipeline.getMetadata().setNamespace("sales");
        return new PodSpecs(pipeline, SETTINGS);
    }

    private static Pod driver(String fields) {
        return specs(fields).driver("d", PodRole.DRIVER, RUN, "token");
    }

    private static Pod endpoint(PodSpecs specs, String tokenSecret) {
        var flow = Manifests.read(
                "{metadata: {name: f}, spec: {target: {name: t}, push: {tokenSecretRef: {name: %s}}}}"
                        .formatted(tokenSecret),
                Flow.class);
        return specs.endpoint(flow, flow.getSpec().push(), "push-f");
    }

    /** Each with its key, if only one is mounted. */
    private static Stream<String> secrets(Pod pod) {
        return pod.getSpec().getVolumes().stream()
                .flatMap(volume -> Stream.ofNullable(volume.getSecret()))
                .map(secret -> secret.getSecretName()
                        + (secret.getItems().isEmpty()
                                ? ""
                                : "/" + secret.getItems().get(0).getKey()));
    }

    private static Container main(Pod pod) {
        return pod.getSpec().getContainers().get(0);
    }

    private static String variable(Pod pod, String name) {
        return main(pod).getEnv().stream()
                .filter(variable -> variable.getName().equals(name))
                .findFirst()
                .orElseThrow()
                .getValue();
    }

    /** As the process sees it, after the kubelet has expanded the variable. */
    private static DriverSettings settings(Pod driver) throws IOException {
        String expanded = Pattern.compile("\\$(\\$|\\(\\w+\\))")
                .matcher(variable(driver, DriverApi.SETTINGS))
                .replaceAll(match -> match.group(1).equals("$") ? "\\$" : "expanded");
        return Json.MAPPER.readValue(expanded, DriverSettings.class);
    }
}
