package dev.millrace.operator.update;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Durations;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.naming.Labels;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.ApiRefusals;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.definition.PinnedDefinitions;
import dev.millrace.operator.pod.DriverTokens;
import dev.millrace.operator.pod.PodRole;
import dev.millrace.operator.pod.PodSpecs;
import dev.millrace.operator.pod.PodStates;
import dev.millrace.operator.pod.Pods;
import dev.millrace.operator.reconciliation.Transitions;
import dev.millrace.operator.settings.Settings;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;

/** Takes an update from the queue to a driver that is ready for it. */
public final class Launcher {
    private final Pods pods;
    private final PinnedDefinitions pinnedDefinitions;
    private final DriverTokens tokens;
    private final ConcurrencyLimit concurrency;
    private final Settings settings;

    public Launcher(
            Pods pods,
            PinnedDefinitions pinnedDefinitions,
            DriverTokens tokens,
            ConcurrencyLimit concurrency,
            Settings settings) {
        this.pods = pods;
        this.pinnedDefinitions = pinnedDefinitions;
        this.tokens = tokens;
        this.concurrency = concurrency;
        this.settings = settings;
    }

    void launch(UpdateStep step) {
        var status = step.status();
        var refusal = step.reconciliation().definition().refusal();
        if (refusal != null && !Updates.isPinned(step.update())) {
            step.fail(refusal);
            return;
        }
        if (status.nextAttemptTime != null && !step.timer().passed(Instant.parse(status.nextAttemptTime))) {
            return;
        }
        var blocker = QueueBlockers.of(step.reconciliation(), step.update());
        if (blocker.isPresent()) {
            Transitions.setMessage(status, blocker.get());
            if (QueueBlockers.mayInterrupt(step.reconciliation(), step.update())) {
                pin(step);
            }
            return;
        }
        var specs = specs(step);
        status.beside = Updates.validates(step.update())
                && step.reconciliation().queue().stream().isPresent();
        if (status.beside) {
            launchBeside(step, specs);
        } else {
            launchAlone(step, specs);
        }
    }

    /** The stream's driver can validate an edit only if the edit leaves its image, volumes and settings as they are. */
    private void launchBeside(UpdateStep step, PodSpecs specs) {
        step.reconciliation().queue().stream()
                .map(PipelineUpdate::getStatus)
                .filter(stream -> stream.state == UpdateState.Running)
                .flatMap(stream -> pods.find(step.pipeline(), requireNonNull(stream.driverPod)))
                .filter(pod -> PodStates.isReady(pod) && suits(pod, specs, step))
                .ifPresentOrElse(
                        pod -> Transitions.launched(step.status(), Names.of(pod), step.now()),
                        () -> create(step, specs, PodRole.VALIDATOR));
    }

    private void launchAlone(UpdateStep step, PodSpecs specs) {
        String own = Updates.nextPod(step.update());
        if (!concurrency.admit(
                step.reconciliation().id(),
                Instant.parse(step.update().getMetadata().getCreationTimestamp()))) {
            Transitions.setMessage(step.status(), "Waiting for room under maxConcurrentUpdates.");
            return;
        }
        var others = pods.writers(step.pipeline()).stream()
                .filter(pod -> !Names.of(pod).equals(own))
                .toList();
        if (others.isEmpty()) {
            create(step, specs, PodRole.DRIVER);
            return;
        }
        Pod last = others.get(0);
        if (others.size() == 1
                && specs.isDevelopment()
                && PodCleanup.isReusable(step.reconciliation(), last)
                && suits(last, specs, step)) {
            Transitions.launched(step.status(), Names.of(last), step.now());
            return;
        }
        if (PodCleanup.isReusable(step.reconciliation(), last)
                && specs.isDevelopment()
                && !PodCleanup.isInUse(step.reconciliation(), last)) {
            // It suits the Pipeline, so the sweep would keep it, but not this update's own settings.
            pods.delete(last);
        }
        PodStates.stuck(last, step.timing().stuck(), step.timer())
                .ifPresentOrElse(problem -> Transitions.setMessage(step.status(), problem), () -> {
                    if (step.status().nextAttemptTime == null) {
                        Transitions.setMessage(step.status(), "Waiting for pod " + Names.of(last) + " to end.");
                    }
                });
    }

    /** The pod comes before the status that names it. If the operator dies in between, the same name finds it again. */
    private void create(UpdateStep step, PodSpecs specs, PodRole role) {
        String name = Updates.nextPod(step.update());
        try {
            // A full quota would refuse even the creation of a pod that is there.
            if (pods.find(step.pipeline(), name).isEmpty()) {
                pods.create(specs.driver(name, role, step.update().getSpec(), tokens.publish(step.pipeline())));
            }
            Transitions.launched(step.status(), name, step.now());
        } catch (KubernetesClientException e) {
            refused(step, ApiRefusals.of(e, "the driver"));
        }
    }

    /** Waiting for a quota is waiting in a queue, and has no deadline. Any other refusal has startTimeout. */
    private static void refused(UpdateStep step, Problem problem) {
        var status = step.status();
        if (status.reason != problem.reason() || status.nextAttemptTime != null) {
            status.stateTime = step.now().toString();
            status.nextAttemptTime = null;
        }
        Transitions.setMessage(status, problem);
        step.timer().in(step.timing().poll());
        if (problem.reason().isMistake()
                || (problem.reason() != Reason.QuotaExceeded && step.hasSpent(startTimeout(step)))) {
            status.attempt++;
            step.fail(problem);
        }
    }

    void awaitDriver(UpdateStep step) {
        var status = step.status();
        var pod = pods.find(step.pipeline(), step.pod()).orElse(null);
        boolean pinned = Updates.isPinned(step.update());
        if (pod == null) {
            step.fail(PodStates.gone(step.pod()));
        } else if (PodStates.hasEnded(pod) || pod.isMarkedForDeletion()) {
            status.failedPod = step.borrows(pod) ? status.failedPod : step.pod();
            step.fail(PodStates.loss(pod));
        } else if (!pinned
                && (step.reconciliation().definition().blocker() != null || !suits(pod, specs(step), step))) {
            Transitions.requeued(status, "The Pipeline changed before its driver had started.", step.now());
        } else if (!PodStates.isReady(pod)) {
            awaitStart(step, pod);
        } else if (pinned || (step.reconciliation().definition().settled() && pin(step))) {
            Transitions.enter(status, UpdateState.Initializing, step.now());
            Transitions.setMessage(status, Transitions.progress(status));
        }
    }

    private void awaitStart(UpdateStep step, Pod pod) {
        var startProblem = pods.startProblem(pod, step.timer(), step.timing().poll());
        if (step.hasSpent(startTimeout(step))) {
            step.fail(startProblem.orElse(new Problem(
                    Reason.PodNotStarted,
                    "Pod " + step.pod() + " was not ready after "
                            + step.reconciliation().spec().compute().startTimeout() + ".",
                    "Check that its image is a Millrace runner, or raise compute.startTimeout.",
                    null)));
        } else {
            startProblem.ifPresentOrElse(
                    problem -> Transitions.setMessage(step.status(), problem),
                    () -> Transitions.setMessage(step.status(), "Waiting for pod " + step.pod() + "."));
        }
    }

    private boolean pin(UpdateStep step) {
        boolean taken = pinnedDefinitions.take(
                step.pipeline(), step.reconciliation().definition(), step.update(), step.status());
        if (!taken) {
            step.timer().in(step.timing().poll());
        }
        return taken;
    }

    private PodSpecs specs(UpdateStep step) {
        var pinned = pinnedDefinitions.load(step.update());
        if (pinned.isEmpty()) {
            step.status().definitionHash = null;
            return new PodSpecs(step.pipeline(), settings);
        }
        return new PodSpecs(step.pipeline(), pinned.get().spec(), requireNonNull(step.status().image), settings);
    }

    private static boolean suits(Pod pod, PodSpecs specs, UpdateStep step) {
        return Labels.annotation(pod, Labels.COMPUTE)
                .equals(specs.computeHash(step.update().getSpec().configuration()));
    }

    private static Duration startTimeout(UpdateStep step) {
        return Durations.parse(step.reconciliation().spec().compute().startTimeout());
    }
}
