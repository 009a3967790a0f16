package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;

public record CatalogSpec(
        @JsonPropertyDescription("The first part of three-part names that refer to it.")
        @Required
        @Size(min = 1, max = 255)
        String name,

        @JsonPropertyDescription("Its storage root.") @Required @Size(min = 1, max = 1024)
        String uri,

        @JsonPropertyDescription("Refuses any dataset that would be written there.")
        boolean readOnly) {}
