package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.Set;
import org.jspecify.annotations.Nullable;

@ValidationRule(
        value =
                "[has(self.sql), has(self.python), has(self.configMap), has(self.git), has(self.path)].exists_one(set, set)",
        message = "set exactly one of sql, python, configMap, git and path")
public record SourceSpec(
        @JsonPropertyDescription("SQL statements that declare datasets and flows.") @Nullable
        String sql,

        @JsonPropertyDescription("Python code that declares datasets and flows.") @Nullable
        String python,

        @JsonPropertyDescription("A ConfigMap whose keys ending in .sql, .py or .ipynb hold the code.") @Nullable
        Reference configMap,

        @JsonPropertyDescription("Code in a Git repository.") @Nullable
        GitSource git,

        @JsonPropertyDescription("A file or folder in the image or on a mounted volume.")
        @Size(min = 1, max = 1024)
        @Nullable
        String path) {
    /** The endings of the files and keys that hold code. */
    public static final Set<String> ENDINGS = Set.of("sql", "py", "ipynb");
}
