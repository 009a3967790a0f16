package dev.millrace.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

public record ExpectationSpec(
        @JsonPropertyDescription("The Pipeline whose datasets are checked.") @Required
        Reference pipelineRef,

        @JsonPropertyDescription("The rule's name in SQL terms, if not metadata.name.")
        @Size(min = 1, max = 1024)
        @Nullable
        String name,

        @JsonPropertyDescription("The tables and views to check. Globs are allowed.")
        @Required
        @Size(min = 1, max = 1000)
        List<String> datasets,

        @JsonPropertyDescription("A SQL condition that each row should meet. NULL counts as a violation.")
        @Required
        @Size(min = 1)
        String condition,

        @JsonPropertyDescription(
                "What becomes of a row that violates it: Warn keeps it, Drop drops it, Fail stops the flow, Quarantine moves it to <table>_quarantine.")
        @Default("Warn")
        Action action) {

    public ExpectationSpec {
        datasets = Api.listOrEmpty(datasets);
        action = requireNonNullElse(action, Action.Warn);
    }

    public enum Action {
        Warn,
        Drop,
        Fail,
        Quarantine
    }
}
