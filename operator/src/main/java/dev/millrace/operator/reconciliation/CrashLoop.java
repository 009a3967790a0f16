package dev.millrace.operator.reconciliation;

import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.operator.cluster.ReconcileTimer;
import dev.millrace.operator.settings.Timing;
import dev.millrace.report.FlowReport;
import dev.millrace.report.UpdateState;
import java.time.Duration;
import java.time.Instant;

/** A stream in a crash loop has all its flows running between two crashes. So after a failure it must run for a while to be Ready. */
public final class CrashLoop {
    /** Failures that are more than this many healthy spells apart are no loop. */
    private static final int LONGEST_LOOP = 10;

    private CrashLoop() {}

    /** For an attempt that follows a failure and begins to run, and for each retry of a flow. */
    public static void begin(PipelineUpdateStatus status, Timing timing, Instant now) {
        lastUntil(status, now.plus(timing.healthy()));
    }

    /** For an attempt that fails. If it was a retry itself, the next must outlast it, or a slow loop would be Ready most of the time. */
    static void attemptFailed(PipelineUpdateStatus status, Timing timing, Instant now) {
        if (status.state == UpdateState.Running && status.failures > 0) {
            var ran = Duration.between(Instant.parse(status.stateTime), now);
            if (ran.compareTo(timing.healthy().multipliedBy(LONGEST_LOOP)) < 0) {
                lastUntil(status, now.plus(ran).plus(timing.healthy().multipliedBy(2)));
            }
        }
    }

    public static void endIfDue(PipelineUpdateStatus status, ReconcileTimer timer) {
        if (status.recoveryTime != null && timer.passed(Instant.parse(status.recoveryTime))) {
            status.recoveryTime = null;
        }
    }

    public static int flowRetries(PipelineUpdateStatus status) {
        return status.flows.stream().mapToInt(FlowReport::retries).sum();
    }

    private static void lastUntil(PipelineUpdateStatus status, Instant time) {
        if (status.continuous && (status.recoveryTime == null || time.isAfter(Instant.parse(status.recoveryTime)))) {
            status.recoveryTime = time.toString();
        }
    }
}
