package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import java.util.Optional;

/** What the status of all four kinds has. Statuses are plain mutable data: the operator edits a copy and writes it. */
public abstract class ResourceStatus {
    /** Without this default, Flux would take a resource that the operator has not seen yet for a healthy one. */
    static final String UNSEEN = "{\"observedGeneration\": -1}";

    @JsonPropertyDescription("The generation that this status describes, or -1 until the operator has seen one.")
    public long observedGeneration = -1;

    @JsonPropertyDescription(
            "Ready is always there. Reconciling means work in progress, and Stalled that a person must act.")
    public List<Condition> conditions = List.of();

    public Optional<Condition> condition(String type) {
        return conditions.stream()
                .filter(condition -> condition.type().equals(type))
                .findFirst();
    }

    public boolean holds(String type) {
        return condition(type).filter(Condition::holds).isPresent();
    }
}
