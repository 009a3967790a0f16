package dev.millrace.operator.update;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Durations;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.naming.Labels;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.kubernetes.pod.PipelinePod;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.definition.GitRevisions;
import dev.millrace.operator.driver.DriverLinks;
import dev.millrace.operator.pod.PodRole;
import dev.millrace.operator.pod.PodSpecs;
import dev.millrace.operator.pod.PodStates;
import dev.millrace.operator.pod.Pods;
import dev.millrace.operator.reconciliation.Reconciliation;
import dev.millrace.operator.settings.Settings;
import dev.millrace.operator.task.GitPolling;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Removes the pods that nothing needs. It goes by what is there now and not by what just happened, so a pod that a
 * crash left behind goes too. Two kinds stay unused: a development driver, and the last pod that failed.
 * Those of push endpoints are left to their Deployments.
 */
public final class PodCleanup {
    private final Pods pods;
    private final DriverLinks links;
    private final Settings settings;

    public PodCleanup(Pods pods, DriverLinks links, Settings settings) {
        this.pods = pods;
        this.links = links;
        this.settings = settings;
    }

    public void run(Reconciliation reconciliation) {
        for (Pod pod : reconciliation.pods()) {
            if (!pod.isMarkedForDeletion() && !stays(reconciliation, pod)) {
                pods.delete(pod);
            }
        }
    }

    private boolean stays(Reconciliation reconciliation, Pod pod) {
        if (PodRole.PUSH.isOf(pod)) {
            return true;
        }
        if (PodRole.EXECUTOR.isOf(pod)) {
            // Kubernetes removes executors with their driver's pod, but not when that pod is kept.
            return reconciliation.pods().stream()
                    .noneMatch(driver ->
                            Names.of(driver).equals(Labels.label(pod, Labels.DRIVER)) && PodStates.hasEnded(driver));
        }
        if (PodRole.GIT.isOf(pod)) {
            return GitRevisions.needPolling(reconciliation.spec())
                    && Names.of(pod).equals(GitPolling.podName(reconciliation.pipeline(), reconciliation.status().git));
        }
        return isInUse(reconciliation, pod) || isWarm(reconciliation, pod) || keepForItsLog(reconciliation, pod);
    }

    static boolean isInUse(Reconciliation reconciliation, Pod pod) {
        return reconciliation.queue().open().stream()
                .anyMatch(update -> Names.of(pod)
                        .equals(Updates.isQueued(update) ? Updates.nextPod(update) : update.getStatus().driverPod));
    }

    /** If the active update has been deleted, the driver may still be running it, and can only be replaced. */
    static boolean isReusable(Reconciliation reconciliation, Pod pod) {
        String active = reconciliation.pipeline().getStatus().activeUpdate;
        return PodRole.DRIVER.isOf(pod)
                && Labels.isOwnedBy(pod, reconciliation.pipeline())
                && PodStates.isReady(pod)
                && (active == null || reconciliation.queue().has(active));
    }

    private boolean isWarm(Reconciliation reconciliation, Pod pod) {
        if (!reconciliation.spec().development()
                || reconciliation.definition().refusal() != null
                || !isReusable(reconciliation, pod)
                || !Labels.annotation(pod, Labels.COMPUTE)
                        .equals(new PodSpecs(reconciliation.pipeline(), settings).computeHash(Map.of()))) {
            return false;
        }
        var idleSince = Stream.concat(
                        reconciliation.queue().all().stream().map(update -> update.getStatus().completionTime),
                        Stream.of(
                                reconciliation.status().lastCompletionTime,
                                pod.getMetadata().getCreationTimestamp()))
                .filter(Objects::nonNull)
                .map(Instant::parse)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        return !reconciliation
                .timer()
                .passed(idleSince.plus(
                        Durations.parse(reconciliation.spec().compute().idleTimeout())));
    }

    /** A pod that is kept must exit, since no other driver starts while it lives. */
    private boolean keepForItsLog(Reconciliation reconciliation, Pod pod) {
        var lastFailure = reconciliation.queue().all().stream()
                .map(PipelineUpdate::getStatus)
                .filter(status -> reconciliation.pods().stream()
                        .anyMatch(present -> Names.of(present).equals(status.failedPod)))
                .max(Comparator.comparing(status -> Instant.parse(status.stateTime)))
                .filter(status -> Names.of(pod).equals(status.failedPod));
        if (lastFailure.isEmpty() || !Labels.isOwnedBy(pod, reconciliation.pipeline())) {
            return false;
        }
        if (PipelinePod.isOver(pod)) {
            return true;
        }
        if (PodStates.isRunning(pod)) {
            links.shutDown(reconciliation.pipeline(), pod);
            reconciliation.timer().in(settings.timing().poll());
        }
        return !reconciliation
                .timer()
                .passed(
                        requireNonNull(lastFailure.get().stateTime),
                        settings.timing().stop());
    }
}
