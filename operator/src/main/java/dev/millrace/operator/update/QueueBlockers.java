package dev.millrace.operator.update;

import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.definition.GitRevisions;
import dev.millrace.operator.reconciliation.Reconciliation;
import dev.millrace.report.Reason;
import java.util.Optional;

/** Decides what, within its own Pipeline, holds a queued update back. */
final class QueueBlockers {
    private QueueBlockers() {}

    static Optional<String> of(Reconciliation reconciliation, PipelineUpdate update) {
        if (reconciliation.spec().suspend() && !Updates.validates(update)) {
            return Optional.of("The Pipeline is suspended.");
        }
        return reconciliation
                .queue()
                .ahead(update, reconciliation.spec().suspend())
                .map(other ->
                        Updates.isStream(other) && !Updates.isPinned(update) && !isSafe(reconciliation, other, update)
                                ? "The stream " + Names.of(other)
                                        + " is left running until the changed definition has passed validation."
                                : "Waiting for update " + Names.of(other) + ".")
                .or(() -> Updates.isPinned(update) ? Optional.empty() : inDefinition(reconciliation, update));
    }

    /** Whether it is next after a stream, with a definition that is worth stopping that stream for. */
    static boolean mayInterrupt(Reconciliation reconciliation, PipelineUpdate update) {
        return !Updates.isPinned(update)
                && !reconciliation.spec().suspend()
                && inDefinition(reconciliation, update).isEmpty()
                && reconciliation.queue().stream()
                        .filter(stream -> isSafe(reconciliation, stream, update))
                        .flatMap(reconciliation.queue()::successor)
                        .filter(next -> Names.of(next).equals(Names.of(update)))
                        .isPresent();
    }

    private static boolean isSafe(Reconciliation reconciliation, PipelineUpdate stream, PipelineUpdate next) {
        boolean repairs = (Updates.refreshesFully(next)
                        || !next.getSpec().resetCheckpoints().isEmpty())
                && reconciliation
                        .validation()
                        .filter(outcome ->
                                outcome.reason() == Reason.FullRefreshNeeded || outcome.reason() == Reason.FlowRenamed)
                        .isPresent();
        return reconciliation.isCurrent(stream.getStatus().definitionHash) || reconciliation.isValidated() || repairs;
    }

    private static Optional<String> inDefinition(Reconciliation reconciliation, PipelineUpdate update) {
        var blocker = reconciliation.definition().blocker();
        if (blocker != null) {
            return Optional.of(blocker.message());
        }
        if (GitRevisions.isAwaitedBy(update, reconciliation.status().git)) {
            return Optional.of("Looking for new commits.");
        }
        return reconciliation.definition().settled() ? Optional.empty() : Optional.of("Waiting for changes to settle.");
    }
}
