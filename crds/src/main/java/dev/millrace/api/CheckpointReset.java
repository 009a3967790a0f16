package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;

public record CheckpointReset(
        @JsonPropertyDescription("The flow; or its table, if that has only one stream.")
        @Required
        @Size(min = 1, max = 1024)
        String flow,

        @JsonPropertyDescription(
                "Where it starts, in quotes: a Delta version, a time, Kafka's offsets as JSON, earliest or latest.")
        @Required
        @Size(min = 1, max = 16384)
        String from) {}
