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
    public static ResourceHealth of(Reconciliation reconciliation, @Nullable Problem timing) {
        if (timing != null && reconciliation.definition().refusal() == null) {
            return ResourceHealth.of(timing);
        }
        var blocker = reconciliation.definition().blocker();
        if (blocker != null) {
            return blocker;
        }
        if (reconciliation.spec().suspend()) {
            return suspended(reconciliation);
        }
        return reconciliation.queue().stream()
                .map(stream -> streaming(reconciliation, stream))
                .or(() -> reconciliation.queue().runs().stream()
                        .findFirst()
                        .map(update -> updating(reconciliation, update)))
                .orElseGet(() -> idle(reconciliation));
    }

    private static ResourceHealth suspended(Reconciliation reconciliation) {
        var stopping = reconciliation.queue().runs().stream()
                .filter(update -> !Updates.isQueued(update))
                .findFirst();
        if (stopping.isPresent()) {
            return progress(stopping.get());
        }
        return isApplied(reconciliation) || reconciliation.isValidated()
                ? ResourceHealth.ready("Suspended", "The Pipeline is suspended.")
                : rejection(reconciliation).orElseGet(() -> pending(reconciliation));
    }

    private static ResourceHealth streaming(Reconciliation reconciliation, PipelineUpdate stream) {
        if (reconciliation.isCurrent(stream.getStatus().definitionHash)
                || stream.getStatus().reason == Reason.DriverStuck) {
            return about(stream, UpdateConditions.open(stream.getStatus()));
        }
        if (!reconciliation.spec().runOnChange()
                && reconciliation.isValidated()
                && UpdateConditions.open(stream.getStatus()).kind() == ResourceHealth.Kind.READY) {
            return VALIDATED;
        }
        return rejection(reconciliation)
                .map(health -> ResourceHealth.stalled(
                        health.reason(),
                        Names.of(stream) + " goes on with the earlier definition. " + health.message()))
                .orElseGet(() -> pending(reconciliation));
    }

    /** A routine update of a definition that is known to work leaves the Pipeline Ready until it has failed. */
    private static ResourceHealth updating(Reconciliation reconciliation, PipelineUpdate update) {
        var health = progress(update);
        boolean routine = reconciliation.spec().mode() == PipelineSpec.Mode.Triggered
                && isApplied(reconciliation)
                && failure(reconciliation).isEmpty();
        return routine && health.kind() != ResourceHealth.Kind.STALLED
                ? ResourceHealth.ready("Updating", health.message())
                : health;
    }

    private static ResourceHealth idle(Reconciliation reconciliation) {
        var last = reconciliation.status().lastUpdate;
        var failure = failure(reconciliation);
        if (failure.isPresent()) {
            return ended(failure.get());
        }
        if (last != null
                && isApplied(reconciliation)
                && (reconciliation.spec().mode() == PipelineSpec.Mode.Triggered
                        || (last.continuous() && last.state() == UpdateState.Completed))) {
            return ResourceHealth.ready("UpToDate", "The definition has completed an update.");
        }
        if (last != null && last.stopCause() == StopCause.Canceled && reconciliation.isCurrent(last.definitionHash())) {
            return ended(last);
        }
        if (reconciliation.spec().runOnChange()) {
            return pending(reconciliation);
        }
        return reconciliation.isValidated()
                ? VALIDATED
                : rejection(reconciliation).orElseGet(() -> pending(reconciliation));
    }

    private static Optional<Outcome> failure(Reconciliation reconciliation) {
        return Optional.ofNullable(reconciliation.status().lastUpdate)
                .filter(last -> last.state() == UpdateState.Failed && reconciliation.isCurrent(last.definitionHash()));
    }

    private static Optional<ResourceHealth> rejection(Reconciliation reconciliation) {
        return reconciliation
                .validation()
                .filter(outcome -> !reconciliation.isValidated())
                .map(Readiness::ended);
    }

    private static ResourceHealth ended(Outcome outcome) {
        var reason = outcome.reason();
        return ResourceHealth.stalled(
                reason == null ? outcome.state().name() : reason.name(),
                "Update " + outcome.name() + ": " + outcome.message());
    }

    private static ResourceHealth pending(Reconciliation reconciliation) {
        return reconciliation.queue().open().stream()
                .filter(Updates::validates)
                .findFirst()
                .map(Readiness::progress)
                .orElse(ResourceHealth.reconciling("Pending", "The present definition has not run yet."));
    }

    private static ResourceHealth progress(PipelineUpdate update) {
        var health = about(update, UpdateConditions.open(update.getStatus()));
        return health.kind() == ResourceHealth.Kind.READY
                ? ResourceHealth.reconciling(health.reason(), health.message())
                : health;
    }

    private static ResourceHealth about(PipelineUpdate update, ResourceHealth health) {
        return new ResourceHealth(
                health.kind(), health.reason(), "Update " + Names.of(update) + ": " + health.message());
    }

    private static boolean isApplied(Reconciliation reconciliation) {
        return reconciliation.isCurrent(reconciliation.status().appliedDefinitionHash);
    }
}
