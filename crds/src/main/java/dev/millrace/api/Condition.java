package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;

/** A condition in the form that kubectl wait, Flux and Argo CD read. */
public record Condition(
        @JsonPropertyDescription("Ready, Reconciling or Stalled; on an update also Complete or Failed.") @Required
        String type,

        @JsonPropertyDescription("True or False.") @Required String status,
        @JsonPropertyDescription("Why, in one word.") String reason,
        @JsonPropertyDescription("Why, for a person.") String message,

        @JsonPropertyDescription("The generation that it describes.")
        long observedGeneration,

        @JsonPropertyDescription("When status last changed, in RFC 3339.")
        String lastTransitionTime) {
    public static final String READY = "Ready";
    public static final String RECONCILING = "Reconciling";
    public static final String STALLED = "Stalled";
    public static final String COMPLETE = "Complete";
    public static final String FAILED = "Failed";

    public boolean holds() {
        return "True".equals(status);
    }
}
