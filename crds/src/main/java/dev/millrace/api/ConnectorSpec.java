package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.Map;

@ValidationRule(value = "self.type != 'push'", message = "use spec.push, which also gives the Flow its endpoint")
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record ConnectorSpec(
        @JsonPropertyDescription("The connector: files, jdbc, kafka, or one from a jar in the Pipeline's compute.jars.")
        @Required
        @Pattern("^[A-Za-z][A-Za-z0-9_]{0,62}$")
        String type,

        @JsonPropertyDescription(
                "The connector's options. A value may use ${parameters}, and refer to a secret as {{secrets/scope/key}}.")
        Map<String, String> options) {

    public ConnectorSpec {
        options = Api.mapOrEmpty(options);
    }
}
