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
import dev.millrace.operator.pod.PodSpecs;
import dev.millrace.operator.pod.PodStates;
import dev.millrace.operator.pod.Pods;
import dev.millrace.operator.pod.Role;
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
public final class PodSweep {
    private final Pods pods;
    private final DriverLinks links;
    private final Settings settings;

    public PodSweep(Pods pods, DriverLinks links, Settings settings) {
        this.pods = pods;
        this.links = links;
        this.settings = settings;
    }

    public void run(Reconciliation round) {
        for (Pod pod : round.pods()) {
            if (!pod.isMarkedForDeletion() && !stays(round, pod)) {
                pods.delete(pod);
            }
        }
    }

    private boolean stays(Reconciliation round, Pod pod) {
        if (Role.PUSH.isOf(pod)) {
            return true;
        }
        if (Role.EXECUTOR.isOf(pod)) {
            // Kubernetes removes executors with their driver's pod, but not when that pod is kept.
            return round.pods().stream()
                    .noneMatch(driver ->
                            Names.of(driver).equals(Labels.label(pod, Labels.DRIVER)) && PodStates.hasEnded(driver));
        }
        if (Role.GIT.isOf(pod)) {
            return GitRevisions.needPolling(round.spec())
                    && Names.of(pod).equals(GitPolling.podName(round.pipeline(), round.status().git));
        }
        return isInUse(round, pod) || isWarm(round, pod) || keepForItsLog(round, pod);
    }

    static boolean isInUse(Reconciliation round, Pod pod) {
        return round.queue().open().stream()
                .anyMatch(update -> Names.of(pod)
                        .equals(Updates.isQueued(update) ? Updates.nextPod(update) : update.getStatus().driverPod));
    }

    /** If the active update has been deleted, the driver may still be running it, and can only be replaced. */
    static boolean isReusable(Reconciliation round, Pod pod) {
        String active = round.pipeline().getStatus().activeUpdate;
        return Role.DRIVER.isOf(pod)
                && Labels.isOwnedBy(pod, round.pipeline())
                && PodStates.isReady(pod)
                && (active == null || round.queue().has(active));
    }

    private boolean isWarm(Reconciliation round, Pod pod) {
        if (!round.spec().development()
                || round.definition().refusal() != null
                || !isReusable(round, pod)
                || !Labels.annotation(pod, Labels.COMPUTE)
                        .equals(new PodSpecs(round.pipeline(), settings).computeHash(Map.of()))) {
            return false;
        }
        var idleSince = Stream.concat(
                        round.queue().all().stream().map(update -> update.getStatus().completionTime),
                        Stream.of(
                                round.status().lastCompletionTime,
                                pod.getMetadata().getCreationTimestamp()))
                .filter(Objects::nonNull)
                .map(Instant::parse)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        return !round.alarm()
                .passed(idleSince.plus(Durations.parse(round.spec().compute().idleTimeout())));
    }

    /** A pod that is kept must exit, since no other driver starts while it lives. */
    private boolean keepForItsLog(Reconciliation round, Pod pod) {
        var lastFailure = round.queue().all().stream()
                .map(PipelineUpdate::getStatus)
                .filter(status -> round.pods().stream()
                        .anyMatch(present -> Names.of(present).equals(status.failedPod)))
                .max(Comparator.comparing(status -> Instant.parse(status.stateTime)))
                .filter(status -> Names.of(pod).equals(status.failedPod));
        if (lastFailure.isEmpty() || !Labels.isOwnedBy(pod, round.pipeline())) {
            return false;
        }
        if (PipelinePod.isOver(pod)) {
            return true;
        }
        if (PodStates.isRunning(pod)) {
            links.shutDown(round.pipeline(), pod);
            round.alarm().in(settings.timing().poll());
        }
        return !round.alarm()
                .passed(
                        requireNonNull(lastFailure.get().stateTime),
                        settings.timing().stop());
    }
}
