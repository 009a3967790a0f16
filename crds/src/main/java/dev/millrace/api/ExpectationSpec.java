package dev.millrace.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ValidationRule(
        value = "has(self.pipelineRef) != has(self.pipelineSelector)",
        message = "set exactly one of pipelineRef and pipelineSelector")
@ValidationRule(
        value = "has(self.pipelineSelector) || !has(self.namespaceSelector)",
        message = "namespaceSelector needs pipelineSelector")
public record ExpectationSpec(
        @JsonPropertyDescription("The Pipeline whose datasets are checked.") @Nullable
        Reference pipelineRef,

        @JsonPropertyDescription(
                "In place of pipelineRef, the labels of all Pipelines whose tables are checked. {} selects every one.")
        @Nullable
        Selector pipelineSelector,

        @JsonPropertyDescription(
                "The labels of the namespaces in which Pipelines are selected, if not only its own. It is allowed only in the operator's namespace.")
        @Nullable
        Selector namespaceSelector,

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
        Action action,

        @JsonPropertyDescription(
                "What a dataset that lacks one of the condition's columns does: Fail its update, or Skip the rule.")
        @Default("Fail")
        OnMissingColumn onMissingColumn) {

    public ExpectationSpec {
        datasets = Api.listOrEmpty(datasets);
        action = requireNonNullElse(action, Action.Warn);
        onMissingColumn = requireNonNullElse(onMissingColumn, OnMissingColumn.Fail);
    }

    public enum OnMissingColumn {
        Fail,
        Skip
    }

    public enum Action {
        Warn,
        Drop,
        Fail,
        Quarantine
    }
}
