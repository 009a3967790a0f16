package dev.millrace.operator.definition;

import dev.millrace.api.Condition;
import dev.millrace.api.ResourceStatus;
import dev.millrace.operator.cluster.TextLimits;
import dev.millrace.report.Problem;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;

/** How a resource stands, as the conditions that Flux and Argo CD read. Reconciling and Stalled never hold together. */
public record ResourceHealth(Kind kind, String reason, String message) {
    public enum Kind {
        READY,
        RECONCILING,
        /** A person must act. */
        STALLED
    }

    public static ResourceHealth ready(String reason, String message) {
        return new ResourceHealth(Kind.READY, reason, message);
    }

    public static ResourceHealth reconciling(String reason, String message) {
        return new ResourceHealth(Kind.RECONCILING, reason, message);
    }

    public static ResourceHealth stalled(String reason, String message) {
        return new ResourceHealth(Kind.STALLED, reason, message);
    }

    public static ResourceHealth of(Problem problem) {
        return new ResourceHealth(
                problem.reason().isRetryable() ? Kind.RECONCILING : Kind.STALLED,
                problem.reason().name(),
                problem.toString());
    }

    /** Replaces the conditions. Those of the {@code further} types are added as true. */
    public void applyTo(ResourceStatus status, HasMetadata resource, Instant now, String... further) {
        status.observedGeneration = resource.getMetadata().getGeneration();
        status.conditions = conditions(status, now, further);
    }

    /** Whether {@link #applyTo} would change nothing. */
    public boolean isShownBy(ResourceStatus status, HasMetadata resource, Instant now) {
        return status.observedGeneration == resource.getMetadata().getGeneration()
                && status.conditions.equals(conditions(status, now));
    }

    private List<Condition> conditions(ResourceStatus status, Instant now, String... further) {
        var holds = new LinkedHashMap<String, Boolean>();
        holds.put(Condition.READY, kind == Kind.READY);
        if (kind != Kind.READY) {
            holds.put(kind == Kind.STALLED ? Condition.STALLED : Condition.RECONCILING, true);
        }
        Arrays.stream(further).forEach(type -> holds.put(type, true));
        return holds.entrySet().stream()
                .map(entry -> condition(status, entry.getKey(), entry.getValue(), now))
                .toList();
    }

    private Condition condition(ResourceStatus status, String type, boolean holds, Instant now) {
        String since = status.condition(type)
                .filter(earlier -> earlier.holds() == holds)
                .map(Condition::lastTransitionTime)
                .orElseGet(() -> now.truncatedTo(ChronoUnit.SECONDS).toString());
        return new Condition(
                type, holds ? "True" : "False", reason, TextLimits.clip(message), status.observedGeneration, since);
    }
}
