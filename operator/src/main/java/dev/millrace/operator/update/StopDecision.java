package dev.millrace.operator.update;

import dev.millrace.api.Durations;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.StopCause;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.reconciliation.Reconciliation;
import java.util.Optional;

/** Decides whether an open update must end early. */
final class StopDecision {
    private StopDecision() {}

    static Optional<StopCause> of(Reconciliation reconciliation, PipelineUpdate update) {
        var status = update.getStatus();
        if (!reconciliation.pipeline().getMetadata().getUid().equals(status.pipelineUID)) {
            return Optional.of(StopCause.PipelineDeleted);
        }
        if (Updates.isCanceled(update)) {
            return Optional.of(StopCause.Canceled);
        }
        if (Updates.validates(update)) {
            return isObsolete(reconciliation, update) ? Optional.of(StopCause.Superseded) : Optional.empty();
        }
        if (reconciliation.spec().suspend() && (status.attempt > 0 || Updates.isPinned(update))) {
            return Optional.of(StopCause.Suspended);
        }
        String timeout = reconciliation.spec().timeout();
        if (timeout != null
                && !status.continuous
                && status.startTime != null
                && reconciliation.timer().passed(status.startTime, Durations.parse(timeout))) {
            return Optional.of(StopCause.TimedOut);
        }
        return reconciliation.queue().successor(update).flatMap(next -> yieldTo(reconciliation, update, next));
    }

    private static Optional<StopCause> yieldTo(
            Reconciliation reconciliation, PipelineUpdate update, PipelineUpdate next) {
        if (Updates.isStream(update)) {
            // The successor takes its definition only when that is known to be sound, and before the stream stops.
            return Updates.isPinned(next)
                    ? Optional.of(next.getStatus().continuous ? StopCause.Superseded : StopCause.Interrupted)
                    : Optional.empty();
        }
        // An edit may be the cure, so retries of the old definition give way. A full refresh is still owed, and stays.
        boolean outdatedRetry = Updates.isPinned(update)
                && !Updates.isOnDriver(update)
                && !reconciliation.isCurrent(update.getStatus().definitionHash);
        return outdatedRetry && Updates.isRoutine(update) && Updates.runsWhole(next)
                ? Optional.of(StopCause.Superseded)
                : Optional.empty();
    }

    /** The operator's validation of an edit that has been undone, or edited again, and that no driver has yet. */
    private static boolean isObsolete(Reconciliation reconciliation, PipelineUpdate validation) {
        if (Updates.isManual(validation) || Updates.isOnDriver(validation)) {
            return false;
        }
        return Updates.isPinned(validation)
                ? !reconciliation.isCurrent(validation.getStatus().definitionHash)
                : reconciliation.queue().stream()
                        .filter(stream -> reconciliation.isCurrent(stream.getStatus().definitionHash))
                        .isPresent();
    }
}
