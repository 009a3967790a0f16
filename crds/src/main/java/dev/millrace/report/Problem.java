package dev.millrace.report;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import org.jspecify.annotations.Nullable;

/** An error or a warning. It reaches status and Events, so it never holds a row's values or a secret. */
public record Problem(
        @JsonPropertyDescription("The kind of problem.") @SchemaFrom(type = String.class)
        Reason reason,

        @JsonPropertyDescription("What is wrong.") String message,
        @JsonPropertyDescription("What to do about it.") String remedy,

        @JsonPropertyDescription("Where it was written.") @Nullable
        Place place) {

    /** This problem, placed there unless it already has a place. */
    public Problem orAt(Place fallback) {
        return place == null ? new Problem(reason, message, remedy, fallback) : this;
    }

    @Override
    public String toString() {
        return (place == null ? "" : place + ": ") + message + " " + remedy;
    }
}
