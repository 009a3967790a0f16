package dev.millrace.runner.driver.internal;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.cluster.k8s.ExecutorPodState;
import org.apache.spark.scheduler.cluster.k8s.ExecutorPodsAllocator;
import org.apache.spark.scheduler.cluster.k8s.ExecutorPodsSnapshot;
import org.apache.spark.scheduler.cluster.k8s.ExecutorPodsSnapshotsStore;
import org.apache.spark.scheduler.cluster.k8s.KubernetesClusterSchedulerBackend;
import org.apache.spark.scheduler.cluster.k8s.KubernetesExecutorBuilder;
import org.apache.spark.util.Clock;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Spark's allocator of executor pods, telling what it sees. Spark's own keeps asking for a pod that is refused, which
 * is right, but says so only with a stack trace every second.
 */
public final class ObservedAllocator extends ExecutorPodsAllocator {
    /** Spark makes the JVM's one allocator by reflection, so there is no instance to ask. */
    private static volatile Observation latest = new Observation(List.of(), null);

    /**
     * One round of allocation.
     *
     * @param refusal what the API server answered, if it did not take a pod
     */
    public record Observation(List<Pod> pods, @Nullable String refusal) {}

    private @Nullable String refusal;

    public ObservedAllocator(
            SparkConf conf,
            SecurityManager security,
            KubernetesExecutorBuilder builder,
            KubernetesClient client,
            ExecutorPodsSnapshotsStore snapshots,
            Clock clock) {
        super(conf, security, builder, client, snapshots, clock);
    }

    public static Observation latest() {
        return latest;
    }

    /** Spark calls this for one round at a time, at least once in each allocation delay. */
    @Override
    public void onNewSnapshots(
            String application, KubernetesClusterSchedulerBackend backend, Seq<ExecutorPodsSnapshot> snapshots) {
        refusal = null;
        super.onNewSnapshots(application, backend, snapshots);
        List<Pod> pods = CollectionConverters.asJava(lastSnapshot().executorPods()).values().stream()
                .map(ExecutorPodState::pod)
                .toList();
        latest = new Observation(pods, refusal);
    }

    @Override
    public void requestNewExecutors(int count, String application, int profile, Seq<String> claimsInUse) {
        try {
            super.requestNewExecutors(count, application, profile, claimsInUse);
        } catch (KubernetesClientException e) {
            refusal = e.getStatus() == null ? e.getMessage() : e.getStatus().getMessage();
        }
    }
}
