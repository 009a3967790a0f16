package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Selector(
        @JsonPropertyDescription("Labels that must all have these values.")
        Map<String, String> matchLabels,

        @JsonPropertyDescription("Requirements that must all be met.") @Size(max = 100)
        List<Requirement> matchExpressions) {

    public Selector {
        matchLabels = Api.mapOrEmpty(matchLabels);
        matchExpressions = Api.listOrEmpty(matchExpressions);
    }

    public boolean matches(Map<String, String> labels) {
        return labels.entrySet().containsAll(matchLabels.entrySet())
                && matchExpressions.stream().allMatch(requirement -> requirement.isMetBy(labels));
    }

    /** The labels that it looks at. */
    public Stream<String> keys() {
        return Stream.concat(
                matchLabels.keySet().stream(), matchExpressions.stream().map(Requirement::key));
    }

    @ValidationRule(
            value = "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
            message = "In and NotIn need values, and the others take none")
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    public record Requirement(
            @JsonPropertyDescription("The label.") @Required @Size(min = 1, max = 317)
            String key,

            @JsonPropertyDescription("How it relates to the values.") @Required
            Operator operator,

            @JsonPropertyDescription("For In and NotIn.") List<String> values) {

        public Requirement {
            values = Api.listOrEmpty(values);
        }

        private boolean isMetBy(Map<String, String> labels) {
            boolean listed = labels.containsKey(key) && values.contains(labels.get(key));
            return switch (operator) {
                case In -> listed;
                case NotIn -> !listed;
                case Exists -> labels.containsKey(key);
                case DoesNotExist -> !labels.containsKey(key);
            };
        }
    }

    public enum Operator {
        In,
        NotIn,
        Exists,
        DoesNotExist
    }
}
