package dev.millrace.runner.driver;

import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.runner.driver.internal.ObservedAllocator.Observation;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Why Spark has fewer executors than it asks for. The text names no single pod, so that it stays the same while Spark
 * tries one after another, and status is not written again.
 *
 * @param total whether no executor runs at all
 * @param quota whether a quota is the cause. That is a queue and not a fault, so it has no deadline.
 */
record ExecutorShortage(Problem problem, boolean total, boolean quota) {
    private static final Set<String> STARTING = Set.of("ContainerCreating", "PodInitializing");

    static Optional<ExecutorShortage> in(Observation seen) {
        List<Pod> pods = seen.pods().stream()
                .filter(pod -> pod.getMetadata().getDeletionTimestamp() == null && pod.getStatus() != null)
                .sorted(Comparator.comparing(pod -> pod.getMetadata().getName()))
                .toList();
        boolean total =
                pods.stream().noneMatch(pod -> "Running".equals(pod.getStatus().getPhase()));
        String refusal = seen.refusal();
        if (refusal != null) {
            boolean quota = refusal.contains("exceeded quota");
            String remedy = quota
                    ? "Raise the quota or free some of it: the update then goes on by itself."
                    : "Correct compute.executors, the pod templates or the service account's rights.";
            return Optional.of(
                    new ExecutorShortage(problem("Kubernetes refuses an executor pod", refusal, remedy), total, quota));
        }
        return pods.stream()
                .filter(pod -> "Pending".equals(pod.getStatus().getPhase()))
                .flatMap(pod -> Stream.concat(unscheduled(pod), unstarted(pod)))
                .findFirst()
                .map(problem -> new ExecutorShortage(problem, total, false));
    }

    private static Stream<Problem> unscheduled(Pod pod) {
        return pod.getStatus().getConditions().stream()
                .filter(it -> "PodScheduled".equals(it.getType()) && "False".equals(it.getStatus()))
                .map(it -> problem(
                        "An executor pod cannot be scheduled",
                        Objects.toString(it.getMessage(), it.getReason()),
                        "Add room to the cluster, or ask for less in compute.executors."));
    }

    private static Stream<Problem> unstarted(Pod pod) {
        return Stream.of(
                        pod.getStatus().getInitContainerStatuses(),
                        pod.getStatus().getContainerStatuses())
                .flatMap(List::stream)
                .map(ContainerStatus::getState)
                .filter(state -> state != null && state.getWaiting() != null)
                .map(state -> state.getWaiting())
                .filter(waiting -> waiting.getReason() != null && !STARTING.contains(waiting.getReason()))
                .map(waiting -> problem(
                        "An executor pod cannot start",
                        Objects.toString(waiting.getMessage(), waiting.getReason()),
                        "Correct what the executors' pod template refers to."));
    }

    private static Problem problem(String what, String detail, String remedy) {
        String general = detail.replaceAll("-exec-[0-9]+", "-exec").replaceFirst("\\.$", "");
        return new Problem(Reason.ExecutorsUnavailable, what + ": " + general + ".", remedy, null);
    }
}
