package dev.millrace.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.IntOrString;
import org.jspecify.annotations.Nullable;

public record PushSpec(
        @JsonPropertyDescription("The Secret with the bearer tokens that producers may use, one on each line.")
        @Required
        Token tokenSecretRef,

        @JsonPropertyDescription("The columns of the rows that are sent, as in SQL. The default is target.schema.")
        @Size(min = 1)
        @Nullable
        String schema,

        @JsonPropertyDescription("The number of endpoint pods.") @Default("1") @Min(0) @Max(1000)
        Integer replicas,

        @JsonPropertyDescription("The CPU request of each, such as 2 or 500m.")
        @SchemaFrom(type = IntOrString.class)
        @Default("250m")
        @Pattern(Api.CPU)
        String cpu,

        @JsonPropertyDescription("The memory request and limit of each. More lets it hold more requests at once.")
        @Default("512Mi")
        @Pattern(Api.MEMORY)
        String memory) {

    public PushSpec {
        replicas = requireNonNullElse(replicas, 1);
        cpu = requireNonNullElse(cpu, "250m");
        memory = requireNonNullElse(memory, "512Mi");
    }

    public record Token(
            @JsonPropertyDescription("The Secret's name, in the same namespace.")
            @Required
            @Pattern(Api.OBJECT_NAME)
            @Size(max = 253)
            String name,

            @JsonPropertyDescription("The key that holds the tokens.")
            @Default("token")
            @Pattern("^[-_a-zA-Z0-9][-._a-zA-Z0-9]*$")
            @Size(max = 253)
            String key) {
        public Token {
            key = requireNonNullElse(key, "token");
        }
    }
}
