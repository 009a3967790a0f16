package dev.millrace.report;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** What one rule saw in the batches that one flow committed during one update. */
public record ExpectationReport(
        @JsonPropertyDescription("The rule's name.") String name,

        @JsonPropertyDescription("The table or view that the rule is declared on.")
        String dataset,

        @JsonPropertyDescription("Warn, Drop, Fail or Quarantine.")
        String action,

        @JsonPropertyDescription("Rows that met the rule.") long passed,

        @JsonPropertyDescription("Rows for which the rule was false or NULL.")
        long failed,

        @JsonPropertyDescription("The Expectation that declares it, as Kind/name.") @Nullable
        String resource) {}
