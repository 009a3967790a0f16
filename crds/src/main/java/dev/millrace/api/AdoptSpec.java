package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

@ValidationRule(
        value = "!has(self.path) || !has(self.previousOwner)",
        message = "set only one of path and previousOwner")
public record AdoptSpec(
        @JsonPropertyDescription("A table that the pipeline declares.") @Required @Size(min = 1, max = 1024)
        String table,

        @JsonPropertyDescription(
                "The folder of the Delta table, if it is not where that name has its own. It is copied there.")
        @Size(min = 1, max = 1024)
        @Nullable
        String path,

        @JsonPropertyDescription(
                "The time up to which it already has the rows of files, Kafka and tables that are not adopted; or Kafka's offsets as JSON.")
        @Size(min = 1, max = 4096)
        @Nullable
        String after,

        @JsonPropertyDescription("The pipeline that owns it now, as namespace/name. Its checkpoints come along.")
        @Size(max = 317)
        @Pattern("^[^/]+/[^/]+$")
        @Nullable
        String previousOwner) {}
