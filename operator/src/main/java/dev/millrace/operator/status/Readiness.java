package dev.millrace.operator.status;

import dev.millrace.api.PipelineSpec;
import dev.millrace.api.PipelineStatus.Outcome;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.StopCause;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.definition.ResourceHealth;
import dev.millrace.operator.reconciliation.Reconciliation;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides how a Pipeline stands. */
public final class Readiness {
    private static final ResourceHealth VALIDATED =
            ResourceHealth.ready("Validated", "The definition is valid, and waits for an update.");

    private Readiness() {}

    /** {@code timing} is what is wrong with the schedule or with {@code after}, if anything. */
    public static ResourceHealth of(Reconciliation round, @Nullable Problem timing) {
        if (timing != null && round.definition().refusal() == null) {
            return ResourceHealth.of(timing);
        }
        var blocker = round.definition().blocker();
        if (blocker != null) {
            return blocker;
        }
        if (round.spec().suspend()) {
            return suspended(round);
        }
        return round.queue().stream()
                .map(stream -> streaming(round, stream))
                .or(() -> round.queue().runs().stream().findFirst().map(update -> updating(round, update)))
                .orElseGet(() -> idle(round));
    }

    private static ResourceHealth suspended(Reconciliation round) {
        var stopping = round.queue().runs().stream()
                .filter(update -> !Updates.isQueued(update))
                .findFirst();
        if (stopping.isPresent()) {
            return progress(stopping.get());
        }
        return isApplied(round) || round.isValidated()
                ? ResourceHealth.ready("Suspended", "The Pipeline is suspended.")
                : rejection(round).orElseGet(() -> pending(round));
    }

    private static ResourceHealth streaming(Reconciliation round, PipelineUpdate stream) {
        if (round.isCurrent(stream.getStatus().definitionHash) || stream.getStatus().reason == Reason.DriverStuck) {
            return about(stream, UpdateConditions.open(stream.getStatus()));
        }
        if (!round.spec().runOnChange()
                && round.isValidated()
                && UpdateConditions.open(stream.getStatus()).kind() == ResourceHealth.Kind.READY) {
            return VALIDATED;
        }
        return rejection(round)
                .map(verdict -> ResourceHealth.stalled(
                        verdict.reason(),
                        Names.of(stream) + " goes on with the earlier definition. " + verdict.message()))
                .orElseGet(() -> pending(round));
    }

    /** A routine update of a definition that is known to work leaves the Pipeline Ready until it has failed. */
    private static ResourceHealth updating(Reconciliation round, PipelineUpdate update) {
        var verdict = progress(update);
        boolean routine = round.spec().mode() == PipelineSpec.Mode.Triggered
                && isApplied(round)
                && failure(round).isEmpty();
        return routine && verdict.kind() != ResourceHealth.Kind.STALLED
                ? ResourceHealth.ready("Updating", verdict.message())
                : verdict;
    }

    private static ResourceHealth idle(Reconciliation round) {
        var last = round.status().lastUpdate;
        var failure = failure(round);
        if (failure.isPresent()) {
            return ended(failure.get());
        }
        if (last != null
                && isApplied(round)
                && (round.spec().mode() == PipelineSpec.Mode.Triggered
                        || (last.continuous() && last.state() == UpdateState.Completed))) {
            return ResourceHealth.ready("UpToDate", "The definition has completed an update.");
        }
        if (last != null && last.stopCause() == StopCause.Canceled && round.isCurrent(last.definitionHash())) {
            return ended(last);
        }
        if (round.spec().runOnChange()) {
            return pending(round);
        }
        return round.isValidated() ? VALIDATED : rejection(round).orElseGet(() -> pending(round));
    }

    private static Optional<Outcome> failure(Reconciliation round) {
        return Optional.ofNullable(round.status().lastUpdate)
                .filter(last -> last.state() == UpdateState.Failed && round.isCurrent(last.definitionHash()));
    }

    private static Optional<ResourceHealth> rejection(Reconciliation round) {
        return round.validation().filter(outcome -> !round.isValidated()).map(Readiness::ended);
    }

    private static ResourceHealth ended(Outcome outcome) {
        var reason = outcome.reason();
        return ResourceHealth.stalled(
                reason == null ? outcome.state().name() : reason.name(),
                "Update " + outcome.name() + ": " + outcome.message());
    }

    private static ResourceHealth pending(Reconciliation round) {
        return round.queue().open().stream()
                .filter(Updates::validates)
                .findFirst()
                .map(Readiness::progress)
                .orElse(ResourceHealth.reconciling("Pending", "The present definition has not run yet."));
    }

    private static ResourceHealth progress(PipelineUpdate update) {
        var verdict = about(update, UpdateConditions.open(update.getStatus()));
        return verdict.kind() == ResourceHealth.Kind.READY
                ? ResourceHealth.reconciling(verdict.reason(), verdict.message())
                : verdict;
    }

    private static ResourceHealth about(PipelineUpdate update, ResourceHealth verdict) {
        return new ResourceHealth(
                verdict.kind(), verdict.reason(), "Update " + Names.of(update) + ": " + verdict.message());
    }

    private static boolean isApplied(Reconciliation round) {
        return round.isCurrent(round.status().appliedDefinitionHash);
    }
}
