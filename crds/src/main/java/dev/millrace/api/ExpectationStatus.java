package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.millrace.report.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

public class ExpectationStatus extends MemberStatus {
    @JsonPropertyDescription("Rows that met the rule in the latest update, over all its datasets.")
    public @Nullable Long passed;

    @JsonPropertyDescription("Rows for which the rule was false or NULL in that update.")
    public @Nullable Long failed;

    @JsonPropertyDescription("How many Pipelines pipelineSelector matches.")
    public @Nullable Integer matchedPipelines;

    @JsonPropertyDescription("The first 200 of them, those with a problem first.")
    public @Nullable List<Match> matched;

    public record Match(
            @JsonPropertyDescription("The Pipeline, as namespace/name.")
            String pipeline,

            @JsonPropertyDescription(
                    "The first 20 tables that the rule applies to there, once an update has shown them.")
            List<String> datasets,

            @JsonPropertyDescription("Rows that met the rule in that Pipeline's latest update.")
            long passed,

            @JsonPropertyDescription("Rows that violated it.")
            long failed,

            @JsonPropertyDescription("The error that this update found in the rule.") @Nullable
            Problem problem) {}
}
