package dev.millrace.operator.update;

import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.api.StopCause;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.metrics.Metrics;
import dev.millrace.operator.notification.Notifier;
import dev.millrace.operator.reconciliation.Reconciliation;
import dev.millrace.operator.reconciliation.Transitions;
import dev.millrace.operator.settings.Timing;
import dev.millrace.operator.status.UpdateConditions;
import dev.millrace.report.ProblemException;
import dev.millrace.report.UpdateState;
import io.fabric8.kubernetes.api.model.OwnerReference;
import java.util.Objects;

/** Moves each open update of a Pipeline one step on, and writes its status. */
public final class UpdateRunner {
    private final Cluster cluster;
    private final Launcher launcher;
    private final Supervisor supervisor;
    private final Metrics metrics;
    private final Notifier notifier;
    private final Timing timing;

    public UpdateRunner(
            Cluster cluster,
            Launcher launcher,
            Supervisor supervisor,
            Metrics metrics,
            Notifier notifier,
            Timing timing) {
        this.cluster = cluster;
        this.launcher = launcher;
        this.supervisor = supervisor;
        this.metrics = metrics;
        this.notifier = notifier;
        this.timing = timing;
    }

    /** Gives each new update its place in the queue. */
    public void enqueue(Reconciliation reconciliation) {
        long last = reconciliation.queue().all().stream()
                .mapToLong(update -> update.getStatus().queueNumber)
                .max()
                .orElse(0);
        for (var update : reconciliation.queue().open()) {
            if (update.getStatus().queueNumber == 0) {
                var status = Cluster.copy(update.getStatus());
                status.queueNumber = ++last;
                status.cause = Updates.cause(update);
                status.stateTime = reconciliation.now().toString();
                status.continuous = Updates.runsContinuously(update, reconciliation.spec());
                // One that an earlier Pipeline of this name made is that one's, and is about to be collected.
                status.pipelineUID = update.getMetadata().getOwnerReferences().stream()
                        .filter(owner -> !Updates.isManual(update)
                                && owner.getKind()
                                        .equals(reconciliation.pipeline().getKind()))
                        .map(OwnerReference::getUid)
                        .findFirst()
                        .orElse(reconciliation.pipeline().getMetadata().getUid());
                Transitions.setMessage(status, "Queued.");
                save(reconciliation, update, status);
            }
        }
    }

    public void advance(Reconciliation reconciliation) {
        for (var update : reconciliation.queue().open()) {
            var step = new UpdateStep(reconciliation, update, Cluster.copy(update.getStatus()), timing);
            try {
                advance(step);
            } catch (ProblemException e) {
                step.fail(e.problem());
            }
            if (step.status().state.isFinal() && step.status().definitionHash == null) {
                // It never took one, but its end is the answer to the present one, which must not be tried anew.
                step.status().definitionHash = reconciliation.definition().hash();
            }
            save(reconciliation, update, step.status());
        }
    }

    private void advance(UpdateStep step) {
        var status = step.status();
        if (status.state != UpdateState.Stopping) {
            StopDecision.of(step.reconciliation(), step.update()).ifPresent(cause -> {
                if (Updates.isOnDriver(step.update()) && cause != StopCause.PipelineDeleted) {
                    Transitions.stopping(status, cause, step.now());
                } else {
                    Transitions.stopped(status, cause, step.now());
                }
            });
        }
        if (status.state != step.update().getStatus().state) {
            // Why it stops is saved before the driver is told, or a restart would take its end for a failure.
            return;
        }
        switch (status.state) {
            case Queued -> launcher.launch(step);
            case WaitingForResources -> launcher.awaitDriver(step);
            default -> supervisor.follow(step);
        }
    }

    private void save(Reconciliation reconciliation, PipelineUpdate update, PipelineUpdateStatus status) {
        var before = update.getStatus();
        UpdateConditions.set(status, update, reconciliation.now());
        var saved = notifier.saveAndNotify(reconciliation.pipeline(), update, status, reconciliation.now());
        reconciliation.queue().put(saved);
        boolean moved = status.state != before.state || status.failures != before.failures;
        if (moved || !Objects.equals(status.definitionHash, before.definitionHash)) {
            reconciliation.timer().again();
        }
        if (moved || (status.reason != null && status.reason != before.reason)) {
            announce(reconciliation.pipeline(), saved);
        }
        if (status.state.isFinal()) {
            metrics.countEnd(reconciliation.pipeline(), saved);
        } else if (moved && status.nextAttemptTime != null) {
            metrics.countRetry(reconciliation.pipeline());
        }
    }

    private void announce(Pipeline pipeline, PipelineUpdate update) {
        var status = update.getStatus();
        String message =
                (status.state == UpdateState.Failed ? "It has failed. " : "") + UpdateConditions.describe(status);
        String forPipeline = "Update " + Names.of(update) + ": " + message;
        if (status.reason == null) {
            cluster.events().normal(update, status.state.name(), message);
            cluster.events().normal(pipeline, status.state.name(), forPipeline);
        } else {
            cluster.events().warning(update, status.reason.name(), message);
            cluster.events().warning(pipeline, status.reason.name(), forPipeline);
        }
    }
}
