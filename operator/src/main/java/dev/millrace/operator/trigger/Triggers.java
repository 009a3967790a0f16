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
    record Request(TriggerCause cause, boolean validateOnly) {}

    private Triggers() {}

    /** {@code due} is a tick of the schedule, or the completion of an upstream Pipeline, that is still unanswered. */
    static Optional<Request> decide(Reconciliation reconciliation, @Nullable TriggerCause due) {
        if (!reconciliation.definition().canBeTaken()) {
            return Optional.empty();
        }
        return run(reconciliation, due)
                .map(cause -> new Request(cause, false))
                .or(() -> needsValidation(reconciliation)
                        ? Optional.of(new Request(TriggerCause.Change, true))
                        : Optional.empty());
    }

    /** An update that has yet to take its definition will see all that has happened until then, so it answers for it. */
    static boolean isCovered(Reconciliation reconciliation) {
        return reconciliation.queue().runs().stream()
                .anyMatch(update ->
                        Updates.runsWhole(update) && !Updates.isPinned(update) && !Updates.isCanceled(update));
    }

    private static Optional<TriggerCause> run(Reconciliation reconciliation, @Nullable TriggerCause due) {
        if (reconciliation.spec().suspend() || isCovered(reconciliation)) {
            return Optional.empty();
        }
        boolean mayReplace = reconciliation.queue().stream().isEmpty() || reconciliation.isValidated();
        if (reconciliation.spec().runOnChange()
                && !reconciliation.isCurrent(latestTaken(reconciliation))
                && mayReplace) {
            return Optional.of(TriggerCause.Change);
        }
        return reconciliation.queue().runs().isEmpty() && needsResuming(reconciliation)
                ? Optional.of(TriggerCause.Resume)
                : Optional.ofNullable(due);
    }

    private static @Nullable String latestTaken(Reconciliation reconciliation) {
        return reconciliation.queue().runs().stream()
                .filter(update -> Updates.isPinned(update) && (Updates.isWhole(update) || Updates.isStream(update)))
                .reduce((earlier, later) -> later)
                .map(update -> update.getStatus().definitionHash)
                .orElse(reconciliation.status().attemptedDefinitionHash);
    }

    private static boolean needsResuming(Reconciliation reconciliation) {
        var last = reconciliation.status().lastUpdate;
        if (last == null) {
            return false;
        }
        // A definition that is still refused cannot be taken, so the chart has allowed this one since.
        boolean wasRefused = last.reason() == Reason.PipelineRefused && reconciliation.isCurrent(last.definitionHash());
        if (last.stopCause() == StopCause.Suspended || wasRefused) {
            return true;
        }
        boolean gaveWay = last.stopCause() == StopCause.Interrupted || last.stopCause() == StopCause.Superseded;
        boolean wasRefresh = !last.continuous() && reconciliation.isCurrent(last.definitionHash());
        return reconciliation.spec().mode() == PipelineSpec.Mode.Continuous && (gaveWay || wasRefresh);
    }

    private static boolean needsValidation(Reconciliation reconciliation) {
        boolean holdsBack = reconciliation.spec().suspend()
                || !reconciliation.spec().runOnChange()
                || reconciliation.queue().stream().isPresent();
        boolean known = reconciliation.validation().isPresent()
                || reconciliation.queue().stream()
                        .map(stream -> reconciliation.isCurrent(stream.getStatus().definitionHash))
                        .orElse(reconciliation.isCurrent(reconciliation.status().appliedDefinitionHash));
        boolean underWay = reconciliation.queue().open().stream()
                .filter(update -> Updates.validates(update) && Updates.isRoutine(update))
                .anyMatch(update ->
                        !Updates.isPinned(update) || reconciliation.isCurrent(update.getStatus().definitionHash));
        return holdsBack && !known && !underWay;
    }
}
