package dev.millrace.operator.reconciliation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.api.StopCause;
import dev.millrace.operator.cluster.TextLimits;
import dev.millrace.operator.settings.Timing;
import dev.millrace.report.FlowState;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The changes of an update's state.
 *
 * <pre>
 * Queued → WaitingForResources → Initializing → Running → Completed
 *   ↑ a failure that is retried, from any of these      ↘ Stopping → Canceled
 * </pre>
 */
public final class Transitions {
    private static final Set<FlowState> UNFINISHED = EnumSet.of(FlowState.Queued, FlowState.Running, FlowState.Idle);

    private Transitions() {}

    public static boolean isUnfinished(@Nullable FlowState state) {
        return UNFINISHED.contains(state);
    }

    public static void enter(PipelineUpdateStatus status, UpdateState state, Instant now) {
        if (status.state != state) {
            status.state = state;
            status.stateTime = now.toString();
        }
        if (state.isFinal()) {
            status.completionTime = now.toString();
            status.recoveryTime = null;
            status.nextAttemptTime = null;
        }
        if (state.isFinal() || state == UpdateState.Queued) {
            var rest = state == UpdateState.Completed ? FlowState.Completed : FlowState.Stopped;
            status.flows = status.flows.stream()
                    .map(flow -> isUnfinished(flow.state()) ? StatusLimits.inState(flow, rest) : flow)
                    .toList();
        }
    }

    public static void setMessage(PipelineUpdateStatus status, String message) {
        status.reason = null;
        status.message = TextLimits.clip(message);
    }

    public static void setMessage(PipelineUpdateStatus status, Problem problem) {
        status.reason = problem.reason();
        status.message = TextLimits.clip(problem.toString());
    }

    /** What to say of an attempt whose driver has nothing to say itself. */
    public static String progress(PipelineUpdateStatus status) {
        return (status.state == UpdateState.Running ? "Running" : "Checking the definition") + " in pod "
                + status.driverPod + ".";
    }

    public static void launched(PipelineUpdateStatus status, String pod, Instant now) {
        enter(status, UpdateState.WaitingForResources, now);
        setMessage(status, "Waiting for pod " + pod + ".");
        status.attempt++;
        status.driverPod = pod;
        status.nextAttemptTime = null;
        status.startTime = requireNonNullElse(status.startTime, now.toString());
    }

    /** Gives up an attempt that never reached a driver. It counts as no failure. */
    public static void requeued(PipelineUpdateStatus status, String message, Instant now) {
        enter(status, UpdateState.Queued, now);
        setMessage(status, message);
    }

    public static void stopping(PipelineUpdateStatus status, StopCause cause, Instant now) {
        enter(status, UpdateState.Stopping, now);
        setMessage(status, cause.explanation());
        status.stopCause = cause;
    }

    public static void stopped(PipelineUpdateStatus status, StopCause cause, Instant now) {
        status.stopCause = cause;
        if (cause == StopCause.TimedOut) {
            var problem = new Problem(
                    Reason.TimedOut,
                    cause.explanation(),
                    "Raise the timeout; the next update goes on from what is committed.",
                    null);
            enter(status, UpdateState.Failed, now);
            setMessage(status, problem);
            status.problems = List.of(problem);
        } else {
            enter(status, UpdateState.Canceled, now);
            setMessage(status, cause.explanation());
        }
    }

    public static void completed(PipelineUpdateStatus status, String message, Instant now) {
        enter(status, UpdateState.Completed, now);
        setMessage(status, message.isEmpty() ? "The update has completed." : message);
        status.stopCause = null;
    }

    /** Ends the attempt with the reason that {@code status} has, and queues another if {@code retries} allows it. */
    public static void failed(PipelineUpdateStatus status, int retries, Timing timing, Instant now) {
        if (status.stopCause != null) {
            stopped(status, status.stopCause, now);
            return;
        }
        CrashLoop.attemptFailed(status, timing, now);
        boolean wasHealthy = status.continuous
                && status.state == UpdateState.Running
                && !Instant.parse(status.stateTime).plus(timing.healthy()).isAfter(now);
        status.failures = wasHealthy ? 1 : status.failures + 1;
        if (requireNonNull(status.reason).isRetryable() && status.failures <= retries) {
            enter(status, UpdateState.Queued, now);
            status.stateTime = now.toString();
            status.nextAttemptTime = now.plus(timing.backoff(status.failures)).toString();
        } else {
            enter(status, UpdateState.Failed, now);
        }
    }
}
