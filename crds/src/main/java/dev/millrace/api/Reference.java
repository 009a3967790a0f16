package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;

/** Another object in the same namespace. */
public record Reference(
        @JsonPropertyDescription("Its name, in the same namespace.")
        @Required
        @Pattern(Api.OBJECT_NAME)
        @Size(max = 253)
        String name) {}
