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

    static Optional<String> of(Reconciliation round, PipelineUpdate update) {
        if (round.spec().suspend() && !Updates.validates(update)) {
            return Optional.of("The Pipeline is suspended.");
        }
        return round.queue()
                .ahead(update, round.spec().suspend())
                .map(other -> Updates.isStream(other) && !Updates.isPinned(update) && !isSafe(round, other, update)
                        ? "The stream " + Names.of(other)
                                + " is left running until the changed definition has passed validation."
                        : "Waiting for update " + Names.of(other) + ".")
                .or(() -> Updates.isPinned(update) ? Optional.empty() : inDefinition(round, update));
    }

    /** Whether it is next after a stream, with a definition that is worth stopping that stream for. */
    static boolean mayInterrupt(Reconciliation round, PipelineUpdate update) {
        return !Updates.isPinned(update)
                && !round.spec().suspend()
                && inDefinition(round, update).isEmpty()
                && round.queue().stream()
                        .filter(stream -> isSafe(round, stream, update))
                        .flatMap(round.queue()::successor)
                        .filter(next -> Names.of(next).equals(Names.of(update)))
                        .isPresent();
    }

    private static boolean isSafe(Reconciliation round, PipelineUpdate stream, PipelineUpdate next) {
        boolean mends = (Updates.refreshesFully(next)
                        || !next.getSpec().resetCheckpoints().isEmpty())
                && round.validation()
                        .filter(outcome ->
                                outcome.reason() == Reason.FullRefreshNeeded || outcome.reason() == Reason.FlowRenamed)
                        .isPresent();
        return round.isCurrent(stream.getStatus().definitionHash) || round.isValidated() || mends;
    }

    private static Optional<String> inDefinition(Reconciliation round, PipelineUpdate update) {
        var blocker = round.definition().blocker();
        if (blocker != null) {
            return Optional.of(blocker.message());
        }
        if (GitRevisions.isAwaitedBy(update, round.status().git)) {
            return Optional.of("Looking for new commits.");
        }
        return round.definition().settled() ? Optional.empty() : Optional.of("Waiting for changes to settle.");
    }
}
