package dev.millrace.operator.status;

import dev.millrace.api.Condition;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.operator.definition.ResourceHealth;
import dev.millrace.operator.reconciliation.UpdateOutcomes;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import java.time.Instant;

/** The conditions of a PipelineUpdate. Like a Job, one that has ended has Complete or Failed. */
public final class UpdateConditions {
    private UpdateConditions() {}

    public static void set(PipelineUpdateStatus status, PipelineUpdate update, Instant now) {
        String reason = reason(status);
        String message = describe(status);
        switch (status.state) {
            case Completed -> ResourceHealth.ready(reason, message).applyTo(status, update, now, Condition.COMPLETE);
            case Failed, Canceled ->
                ResourceHealth.stalled(reason, message).applyTo(status, update, now, Condition.FAILED);
            default -> open(status).applyTo(status, update, now);
        }
    }

    /** How an update that has not ended stands. */
    static ResourceHealth open(PipelineUpdateStatus status) {
        boolean streams = status.continuous && status.state == UpdateState.Running;
        if (status.reason == Reason.DriverStuck || (streams && status.reason != null && !status.reason.isRetryable())) {
            return ResourceHealth.stalled(reason(status), describe(status));
        }
        if (!streams || status.reason != null || !UpdateOutcomes.allFlowsRun(status)) {
            return ResourceHealth.reconciling(reason(status), describe(status));
        }
        return status.recoveryTime == null
                ? ResourceHealth.ready(reason(status), "All flows are running.")
                : ResourceHealth.reconciling("Recovering", recovery(status));
    }

    private static String recovery(PipelineUpdateStatus status) {
        String cause = status.flows.stream()
                .filter(flow -> flow.retries() > 0 && flow.message() != null)
                .findFirst()
                .map(flow -> "The flow " + flow.name() + " was retried after: " + flow.message())
                .orElse("The Events say what failed.");
        return "Attempt %d runs after a failure, and is Ready if nothing fails until %s. %s"
                .formatted(status.attempt, status.recoveryTime, cause);
    }

    public static String describe(PipelineUpdateStatus status) {
        return status.nextAttemptTime == null || status.reason == null || status.reason == Reason.DriverStuck
                ? status.message
                : "Attempt " + status.attempt + " failed, and another follows. " + status.message;
    }

    private static String reason(PipelineUpdateStatus status) {
        return status.reason == null ? status.state.name() : status.reason.name();
    }
}
