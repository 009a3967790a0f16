package dev.millrace.operator.update;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.operator.cluster.ReconcileTimer;
import dev.millrace.operator.cluster.TextLimits;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.pod.PodRole;
import dev.millrace.operator.reconciliation.Reconciliation;
import dev.millrace.operator.reconciliation.Transitions;
import dev.millrace.operator.settings.Timing;
import dev.millrace.report.Problem;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * One open update in one reconciliation.
 *
 * @param status its next status, which the step edits
 */
record UpdateStep(Reconciliation reconciliation, PipelineUpdate update, PipelineUpdateStatus status, Timing timing) {
    Pipeline pipeline() {
        return reconciliation.pipeline();
    }

    ReconcileTimer timer() {
        return reconciliation.timer();
    }

    Instant now() {
        return reconciliation.now();
    }

    String pod() {
        return requireNonNull(status.driverPod);
    }

    boolean hasSpent(Duration limit) {
        return timer().passed(requireNonNull(status.stateTime), limit);
    }

    /** Whether it is a validation on the stream's own driver, which it must leave alone whatever happens. */
    boolean borrows(Pod pod) {
        return status.beside && !PodRole.VALIDATOR.isOf(pod);
    }

    void fail(Problem problem) {
        Transitions.setMessage(status, problem);
        status.problems = List.of(TextLimits.clip(problem));
        endAttempt();
    }

    /** For a failure that is already described in the status. */
    void endAttempt() {
        Transitions.failed(status, retries(), timing, now());
    }

    private int retries() {
        if (reconciliation.spec().development() || (Updates.validates(update) && Updates.isManual(update))) {
            return 0;
        }
        return status.continuous
                ? Integer.MAX_VALUE
                : reconciliation.spec().retries().update();
    }
}
