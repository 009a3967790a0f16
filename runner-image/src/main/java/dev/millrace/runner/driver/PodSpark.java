package dev.millrace.runner.driver;

import static java.util.Map.entry;

import dev.millrace.protocol.DriverApi;
import dev.millrace.protocol.DriverSettings;
import dev.millrace.protocol.Json;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.driver.internal.ObservedAllocator;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Quantity;
import java.io.IOException;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** How Spark is set up in a driver pod: the pipeline's own settings, between defaults and what they cannot change. */
public final class PodSpark {
    private static final long MIN_MEMORY_MIB = 1024;
    private static final long MIN_OVERHEAD_MIB = 512;

    /** Settings that would undo the pod's shape, its authentication or what the operator knows of it. */
    private static final List<String> RESERVED = List.of(
            "spark.master",
            "spark.remote",
            "spark.submit.deployMode",
            "spark.authenticate",
            "spark.blockManager.port",
            "spark.driver.bindAddress",
            "spark.driver.blockManager.port",
            "spark.driver.cores",
            "spark.driver.host",
            "spark.driver.memory",
            "spark.driver.port",
            "spark.dynamicAllocation.enabled",
            "spark.dynamicAllocation.initialExecutors",
            "spark.dynamicAllocation.maxExecutors",
            "spark.dynamicAllocation.minExecutors",
            "spark.dynamicAllocation.shuffleTracking.enabled",
            "spark.executor.instances",
            "spark.executor.memory",
            "spark.executorEnv.",
            "spark.kubernetes.",
            "spark.ui.enabled",
            "spark.ui.port");

    /** The pace of asking for executors is the pipeline's to set. */
    private static final String PACE = "spark.kubernetes.allocation.batch.";

    private final DriverSettings settings;
    private final String podIp;
    private final Path secretFile;
    private final Path templateFile;

    private PodSpark(DriverSettings settings, String podIp, Path folder) {
        this.settings = settings;
        this.podIp = podIp;
        this.secretFile = folder.resolve("secret");
        this.templateFile = folder.resolve("executor.json");
    }

    /** Writes into {@code folder} what Spark takes only from files. */
    static PodSpark prepare(DriverSettings settings, String podIp, String token, Path folder) throws IOException {
        var spark = new PodSpark(settings, podIp, folder);
        DriverSettings.Executors executors = settings.executors();
        if (executors != null) {
            Files.writeString(spark.secretFile, token);
            Json.MAPPER.writeValue(spark.templateFile.toFile(), executors.template());
        }
        return spark;
    }

    /** A warning for each key that {@link #settings} passes over. */
    static List<Problem> ignored(Collection<String> keys) {
        return keys.stream()
                .filter(PodSpark::isReserved)
                .distinct()
                .sorted()
                .map(key -> new Problem(
                        Reason.Ignored,
                        "The setting " + key + " has no effect, since Millrace sets up the pods.",
                        "Remove it. Sizes, executors, the UI and pod templates are in spec.compute, and variables in"
                                + " spec.env.",
                        Place.of("spec.configuration")))
                .toList();
    }

    Map<String, String> settings(Map<String, String> configuration) {
        DriverSettings.Executors executors = settings.executors();
        var all = new HashMap<>(executors == null ? Map.of() : executorDefaults(executors));
        all.put("spark.ui.killEnabled", "false");
        configuration.forEach((key, value) -> {
            if (!isReserved(key)) {
                all.put(key, value);
            }
        });
        all.put("spark.authenticate", "true");
        all.put("spark.ui.enabled", String.valueOf(settings.sparkUI()));
        all.put("spark.ui.port", String.valueOf(DriverApi.SPARK_UI_PORT));
        all.putAll(executors == null ? alone() : withExecutors(executors));
        return all;
    }

    static void requireMemory(long mebibytes, String field) {
        if (mebibytes < MIN_MEMORY_MIB) {
            throw new ProblemException(new Problem(
                    Reason.InvalidDefinition,
                    "Spark cannot run in " + mebibytes + "Mi of memory.",
                    "Give it at least 1Gi.",
                    Place.of(field)));
        }
    }

    public static boolean isReserved(String key) {
        return !key.startsWith(PACE) && RESERVED.stream().anyMatch(key::startsWith);
    }

    private Map<String, String> alone() {
        return Map.of(
                "spark.master", "local[" + settings.cores() + "]",
                // Partitions are counted from these two, and otherwise from all the cores of the node.
                "spark.executor.instances", "1",
                "spark.executor.cores", String.valueOf(settings.cores()),
                "spark.driver.host", "127.0.0.1",
                "spark.driver.bindAddress", "127.0.0.1");
    }

    private static Map<String, String> executorDefaults(DriverSettings.Executors executors) {
        int cores = Quantity.parse(executors.cpu())
                .getNumericalAmount()
                .setScale(0, RoundingMode.CEILING)
                .intValue();
        return Map.of(
                "spark.executor.cores", String.valueOf(Math.max(1, cores)),
                // Planning needs no executor, and their absence is reported sooner.
                "spark.scheduler.minRegisteredResourcesRatio", "0",
                // Otherwise a driver that runs for months gives up after its third lost executor.
                "spark.executor.failuresValidityInterval", "10m",
                // Otherwise an executor stays for as long as it holds a shuffle's files or Delta's cached log.
                "spark.dynamicAllocation.shuffleTracking.timeout", "5m",
                "spark.dynamicAllocation.cachedExecutorIdleTimeout", "5m");
    }

    private Map<String, String> withExecutors(DriverSettings.Executors executors) {
        requireMemory(executors.memoryMiB(), "spec.compute.executors.memory");
        // The image's entry point divides a driver's memory in the same way.
        long overhead = Math.max(MIN_OVERHEAD_MIB, executors.memoryMiB() * 3 / 10);
        Container container = executors.template().getSpec().getContainers().stream()
                .filter(it -> DriverApi.CONTAINER.equals(it.getName()))
                .findFirst()
                .orElseThrow();
        var all = new HashMap<>(Map.ofEntries(
                entry("spark.master", "k8s://https://kubernetes.default.svc:443"),
                entry("spark.submit.deployMode", "client"),
                entry("spark.driver.host", DriverApi.host(podIp)),
                entry("spark.driver.bindAddress", DriverApi.host(podIp)),
                entry("spark.driver.port", String.valueOf(DriverApi.SPARK_DRIVER_PORT)),
                entry("spark.blockManager.port", String.valueOf(DriverApi.SPARK_BLOCK_MANAGER_PORT)),
                // Given no file, Spark writes its secret into each executor pod's spec, for anyone who can list pods.
                entry("spark.authenticate.secret.file", secretFile.toString()),
                entry("spark.executor.memory", (executors.memoryMiB() - overhead) + "m"),
                entry("spark.executor.memoryOverhead", overhead + "m"),
                entry("spark.kubernetes.namespace", settings.namespace()),
                entry("spark.kubernetes.driver.pod.name", settings.podName()),
                // It becomes a host name, which takes no dot.
                entry(
                        "spark.kubernetes.executor.podNamePrefix",
                        settings.podName().replace('.', '-')),
                entry("spark.kubernetes.executor.request.cores", executors.cpu()),
                entry("spark.kubernetes.executor.podTemplateFile", templateFile.toString()),
                entry("spark.kubernetes.executor.podTemplateContainerName", DriverApi.CONTAINER),
                entry("spark.kubernetes.container.image", container.getImage()),
                entry(
                        "spark.kubernetes.container.image.pullPolicy",
                        Objects.toString(container.getImagePullPolicy(), "IfNotPresent")),
                entry("spark.kubernetes.allocation.pods.allocator", ObservedAllocator.class.getName()),
                // With these, pods are all that the driver's service account needs rights on.
                entry("spark.kubernetes.executor.disableConfigMap", "true"),
                entry("spark.kubernetes.driver.service.deleteOnTermination", "false"),
                entry("spark.kubernetes.driver.ownPersistentVolumeClaim", "false"),
                entry("spark.kubernetes.driver.reusePersistentVolumeClaim", "false")));
        if (executors.min() == executors.max()) {
            all.put("spark.executor.instances", String.valueOf(executors.max()));
        } else {
            all.put("spark.dynamicAllocation.enabled", "true");
            all.put("spark.dynamicAllocation.shuffleTracking.enabled", "true");
            all.put("spark.dynamicAllocation.minExecutors", String.valueOf(executors.min()));
            all.put("spark.dynamicAllocation.maxExecutors", String.valueOf(executors.max()));
        }
        return all;
    }
}
