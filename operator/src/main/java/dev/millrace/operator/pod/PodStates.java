package dev.millrace.operator.pod;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.kubernetes.pod.PipelinePod;
import dev.millrace.operator.cluster.ReconcileTimer;
import dev.millrace.operator.cluster.TextLimits;
import dev.millrace.protocol.DriverApi;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.TaskResult;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a pod's status says. */
public final class PodStates {
    private static final Set<String> NO_IMAGE =
            Set.of("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName");
    private static final Set<String> NO_CONTAINER = Set.of("CreateContainerConfigError", "CreateContainerError");

    private PodStates() {}

    public static boolean isReady(Pod pod) {
        return !pod.isMarkedForDeletion()
                && isRunning(pod)
                && status(pod).getPodIP() != null
                && PipelinePod.mainContainer(pod)
                        .filter(container -> Boolean.TRUE.equals(container.getReady()))
                        .isPresent();
    }

    static boolean isScheduled(Pod pod) {
        return pod.getSpec().getNodeName() != null;
    }

    public static boolean isRunning(Pod pod) {
        return !hasEnded(pod)
                && PipelinePod.mainContainer(pod)
                        .map(ContainerStatus::getState)
                        .map(ContainerState::getRunning)
                        .isPresent();
    }

    /** Whether its process is certainly dead. Being deleted is not enough: on a lost node it may run on. */
    public static boolean hasEnded(Pod pod) {
        return PipelinePod.isOver(pod) || termination(pod).isPresent();
    }

    /** The JSON that the main container left as its termination message, if it left any. */
    public static Optional<JsonNode> lastWords(Pod pod) {
        return termination(pod).flatMap(PodStates::words);
    }

    private static Optional<JsonNode> words(ContainerStateTerminated end) {
        return TerminationMessages.read(requireNonNullElse(end.getMessage(), ""));
    }

    /** The problem that a container which Kubernetes restarts has left at its latest end. */
    public static Optional<Problem> lastFailure(Pod pod) {
        return termination(pod)
                .or(() -> PipelinePod.mainContainer(pod)
                        .map(ContainerStatus::getLastState)
                        .map(ContainerState::getTerminated))
                .flatMap(PodStates::words)
                .flatMap(words -> read(words, TaskResult.class))
                .map(TaskResult::problem);
    }

    /** Empty for last words of another shape, which users' code in the pod can leave. */
    public static <T> Optional<T> read(JsonNode words, Class<T> type) {
        try {
            return Optional.ofNullable(Json.MAPPER.convertValue(words, type));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    static Optional<Problem> startProblem(Pod pod) {
        var unschedulable = condition(pod, "PodScheduled", "False")
                .map(condition -> problem(
                        Reason.Unschedulable,
                        pod,
                        "cannot be scheduled: " + TextLimits.sentence(condition.getMessage()),
                        "Create what it lacks, ask for less in compute, or add a node."));
        return unschedulable.or(() -> Stream.concat(
                        status(pod).getInitContainerStatuses().stream(), status(pod).getContainerStatuses().stream())
                .flatMap(container -> waiting(pod, container).stream())
                .findFirst());
    }

    private static Optional<Problem> waiting(Pod pod, ContainerStatus container) {
        var waiting = Optional.ofNullable(container.getState())
                .map(ContainerState::getWaiting)
                .filter(state -> state.getReason() != null);
        // The kubelet's text goes back and forth while it retries a pull, and would be a status write each time.
        return waiting.filter(state -> NO_IMAGE.contains(state.getReason()))
                .map(state -> problem(
                        Reason.ImageUnavailable,
                        pod,
                        "cannot pull the image " + container.getImage() + ".",
                        "Correct the image's name, or add imagePullSecrets to compute.podTemplate."))
                .or(() -> waiting.filter(state -> NO_CONTAINER.contains(state.getReason()))
                        .map(state -> notStarted(pod, state.getMessage())));
    }

    static Problem notStarted(Pod pod, String why) {
        return problem(
                Reason.PodNotStarted,
                pod,
                "cannot start: " + TextLimits.sentence(why),
                "Create what it lacks, or correct the Pipeline.");
    }

    /** The cause, if it was Kubernetes or the JVM that ended the pod. */
    public static Optional<Problem> killed(Pod pod) {
        if (termination(pod)
                .filter(end -> "OOMKilled".equals(end.getReason())
                        || Objects.equals(end.getExitCode(), DriverApi.EXIT_OUT_OF_HEAP))
                .isPresent()) {
            return Optional.of(problem(
                    Reason.OutOfMemory,
                    pod,
                    "ran out of memory.",
                    "Raise compute.driver.memory, or give the work to executors."));
        }
        var eviction = "Evicted".equals(status(pod).getReason())
                ? Optional.of(TextLimits.sentence(status(pod).getMessage()))
                : condition(pod, "DisruptionTarget", "True")
                        .map(condition -> TextLimits.sentence(condition.getMessage()));
        return eviction.map(why -> problem(
                Reason.Evicted,
                pod,
                "was evicted: " + why,
                "If it keeps happening, look at the node and the pod's priority."));
    }

    /** Why a pod that has ended, or is being deleted, gave no result. */
    public static Problem loss(Pod pod) {
        String how = termination(pod)
                .map(end -> "exited with code " + end.getExitCode() + " and left no result.")
                .orElse(
                        pod.isMarkedForDeletion()
                                ? "was deleted."
                                : "failed. " + TextLimits.sentence(status(pod).getMessage()));
        return killed(pod).orElseGet(() -> problem(Reason.DriverLost, pod, how, "Its log may tell why."));
    }

    public static Problem gone(String name) {
        return new Problem(Reason.DriverLost, "Pod " + name + " was deleted.", "What it had committed is kept.", null);
    }

    /** A pod's deletionTimestamp is the end of its grace period, by when a kubelet that is alive has killed it. */
    public static Optional<Problem> stuck(Pod pod, Duration margin, ReconcileTimer timer) {
        if (!pod.isMarkedForDeletion() || !timer.passed(pod.getMetadata().getDeletionTimestamp(), margin)) {
            return Optional.empty();
        }
        return Optional.of(problem(
                Reason.DriverStuck,
                pod,
                "is still terminating, so it may still be writing, and no other driver starts.",
                "Once its node is certainly down, run: kubectl delete pod --force -n "
                        + pod.getMetadata().getNamespace() + " " + Names.of(pod)));
    }

    private static Problem problem(Reason reason, Pod pod, String what, String remedy) {
        return new Problem(reason, "Pod " + Names.of(pod) + " " + what, remedy, null);
    }

    private static Optional<PodCondition> condition(Pod pod, String type, String value) {
        return status(pod).getConditions().stream()
                .filter(condition -> type.equals(condition.getType()) && value.equals(condition.getStatus()))
                .findFirst();
    }

    private static Optional<ContainerStateTerminated> termination(Pod pod) {
        return PipelinePod.mainContainer(pod).map(ContainerStatus::getState).map(ContainerState::getTerminated);
    }

    private static PodStatus status(Pod pod) {
        return requireNonNullElse(pod.getStatus(), new PodStatus());
    }
}
