package dev.millrace.protocol;

import io.fabric8.kubernetes.api.model.Pod;
import org.jspecify.annotations.Nullable;

/**
 * What is fixed for the life of a driver pod. Spark itself starts with the first update, whose {@code spark.*}
 * configuration it takes.
 *
 * @param reused whether it takes further updates, as in development
 * @param cores how many tasks it runs at once when it works alone
 * @param executors null if the driver works alone
 */
public record DriverSettings(
        String namespace,
        String podName,
        boolean reused,
        int cores,
        boolean sparkUI,
        @Nullable Executors executors) {

    /**
     * The executor pods to ask for.
     *
     * @param cpu the request of each, as a Kubernetes quantity
     * @param memoryMiB the whole container's memory, heap and overhead together
     * @param template the pod that Spark adds its own fields to, with image, volumes, labels and environment
     */
    public record Executors(int min, int max, String cpu, long memoryMiB, Pod template) {}
}
