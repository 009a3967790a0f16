package dev.millrace.operator.trigger;

import dev.millrace.api.PipelineSpec;
import dev.millrace.api.StopCause;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.reconciliation.Reconciliation;
import dev.millrace.report.Reason;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides which update, if any, the operator should make now. */
final class Triggers {
    record Request(Cause cause, boolean validateOnly) {}

    private Triggers() {}

    /** {@code due} is a tick of the schedule, or the completion of an upstream Pipeline, that is still unanswered. */
    static Optional<Request> decide(Reconciliation round, @Nullable Cause due) {
        if (!round.definition().canBeTaken()) {
            return Optional.empty();
        }
        return run(round, due)
                .map(cause -> new Request(cause, false))
                .or(() -> needsValidation(round) ? Optional.of(new Request(Cause.Change, true)) : Optional.empty());
    }

    /** An update that has yet to take its definition will see all that has happened until then, so it answers for it. */
    static boolean isCovered(Reconciliation round) {
        return round.queue().runs().stream()
                .anyMatch(update ->
                        Updates.runsWhole(update) && !Updates.isPinned(update) && !Updates.isCanceled(update));
    }

    private static Optional<Cause> run(Reconciliation round, @Nullable Cause due) {
        if (round.spec().suspend() || isCovered(round)) {
            return Optional.empty();
        }
        boolean mayReplace = round.queue().stream().isEmpty() || round.isValidated();
        if (round.spec().runOnChange() && !round.isCurrent(latestTaken(round)) && mayReplace) {
            return Optional.of(Cause.Change);
        }
        return round.queue().runs().isEmpty() && needsResuming(round)
                ? Optional.of(Cause.Resume)
                : Optional.ofNullable(due);
    }

    private static @Nullable String latestTaken(Reconciliation round) {
        return round.queue().runs().stream()
                .filter(update -> Updates.isPinned(update) && (Updates.isWhole(update) || Updates.isStream(update)))
                .reduce((earlier, later) -> later)
                .map(update -> update.getStatus().definitionHash)
                .orElse(round.status().attemptedDefinitionHash);
    }

    private static boolean needsResuming(Reconciliation round) {
        var last = round.status().lastUpdate;
        if (last == null) {
            return false;
        }
        // A definition that is still refused cannot be taken, so the chart has allowed this one since.
        boolean wasRefused = last.reason() == Reason.PipelineRefused && round.isCurrent(last.definitionHash());
        if (last.stopCause() == StopCause.Suspended || wasRefused) {
            return true;
        }
        boolean gaveWay = last.stopCause() == StopCause.Interrupted || last.stopCause() == StopCause.Superseded;
        boolean wasRefresh = !last.continuous() && round.isCurrent(last.definitionHash());
        return round.spec().mode() == PipelineSpec.Mode.Continuous && (gaveWay || wasRefresh);
    }

    private static boolean needsValidation(Reconciliation round) {
        boolean holdsBack = round.spec().suspend()
                || !round.spec().runOnChange()
                || round.queue().stream().isPresent();
        boolean known = round.validation().isPresent()
                || round.queue().stream()
                        .map(stream -> round.isCurrent(stream.getStatus().definitionHash))
                        .orElse(round.isCurrent(round.status().appliedDefinitionHash));
        boolean underWay = round.queue().open().stream()
                .filter(update -> Updates.validates(update) && Updates.isRoutine(update))
                .anyMatch(update -> !Updates.isPinned(update) || round.isCurrent(update.getStatus().definitionHash));
        return holdsBack && !known && !underWay;
    }
}
