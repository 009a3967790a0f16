package dev.millrace.operator.status;

import dev.millrace.api.PipelineSpec;
import dev.millrace.api.PipelineStatus.Outcome;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.StopCause;
import dev.millrace.naming.Names;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.definition.Verdict;
import dev.millrace.operator.round.Round;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides how a Pipeline stands. */
public final class Readiness {
    private static final Verdict VALIDATED =
            Verdict.ready("Validated", "The definition is valid, and waits for an update.");

    private Readiness() {}

    /** {@code timing} is what is wrong with the schedule or with {@code after}, if anything. */
    public static Verdict of(Round round, @Nullable Problem timing) {
        if (timing != null && round.definition().refusal() == null) {
            return Verdict.of(timing);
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

    private static Verdict suspended(Round round) {
        var stopping = round.queue().runs().stream()
                .filter(update -> !Updates.isQueued(update))
                .findFirst();
        if (stopping.isPresent()) {
            return progress(stopping.get());
        }
        return isApplied(round) || round.isValidated()
                ? Verdict.ready("Suspended", "The Pipeline is suspended.")
                : rejection(round).orElseGet(() -> pending(round));
    }

    private static Verdict streaming(Round round, PipelineUpdate stream) {
        if (round.isCurrent(stream.getStatus().definitionHash) || stream.getStatus().reason == Reason.DriverStuck) {
            return about(stream, UpdateConditions.open(stream.getStatus()));
        }
        if (!round.spec().runOnChange()
                && round.isValidated()
                && UpdateConditions.open(stream.getStatus()).kind() == Verdict.Kind.READY) {
            return VALIDATED;
        }
        return rejection(round)
                .map(verdict -> Verdict.stalled(
                        verdict.reason(),
                        Names.of(stream) + " goes on with the earlier definition. " + verdict.message()))
                .orElseGet(() -> pending(round));
    }

    /** A routine update of a definition that is known to work leaves the Pipeline Ready until it has failed. */
    private static Verdict updating(Round round, PipelineUpdate update) {
        var verdict = progress(update);
        boolean routine = round.spec().mode() == PipelineSpec.Mode.Triggered
                && isApplied(round)
                && failure(round).isEmpty();
        return routine && verdict.kind() != Verdict.Kind.STALLED
                ? Verdict.ready("Updating", verdict.message())
                : verdict;
    }

    private static Verdict idle(Round round) {
        var last = round.status().lastUpdate;
        var failure = failure(round);
        if (failure.isPresent()) {
            return ended(failure.get());
        }
        if (last != null
                && isApplied(round)
                && (round.spec().mode() == PipelineSpec.Mode.Triggered
                        || (last.continuous() && last.state() == UpdateState.Completed))) {
            return Verdict.ready("UpToDate", "The definition has completed an update.");
        }
        if (last != null && last.stopCause() == StopCause.Canceled && round.isCurrent(last.definitionHash())) {
            return ended(last);
        }
        if (round.spec().runOnChange()) {
            return pending(round);
        }
        return round.isValidated() ? VALIDATED : rejection(round).orElseGet(() -> pending(round));
    }

    private static Optional<Outcome> failure(Round round) {
        return Optional.ofNullable(round.status().lastUpdate)
                .filter(last -> last.state() == UpdateState.Failed && round.isCurrent(last.definitionHash()));
    }

    private static Optional<Verdict> rejection(Round round) {
        return round.validation().filter(outcome -> !round.isValidated()).map(Readiness::ended);
    }

    private static Verdict ended(Outcome outcome) {
        var reason = outcome.reason();
        return Verdict.stalled(
                reason == null ? outcome.state().name() : reason.name(),
                "Update " + outcome.name() + ": " + outcome.message());
    }

    private static Verdict pending(Round round) {
        return round.queue().open().stream()
                .filter(Updates::validates)
                .findFirst()
                .map(Readiness::progress)
                .orElse(Verdict.reconciling("Pending", "The present definition has not run yet."));
    }

    private static Verdict progress(PipelineUpdate update) {
        var verdict = about(update, UpdateConditions.open(update.getStatus()));
        return verdict.kind() == Verdict.Kind.READY
                ? Verdict.reconciling(verdict.reason(), verdict.message())
                : verdict;
    }

    private static Verdict about(PipelineUpdate update, Verdict verdict) {
        return new Verdict(verdict.kind(), verdict.reason(), "Update " + Names.of(update) + ": " + verdict.message());
    }

    private static boolean isApplied(Round round) {
        return round.isCurrent(round.status().appliedDefinitionHash);
    }
}
