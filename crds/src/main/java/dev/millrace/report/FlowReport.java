package dev.millrace.report;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One flow in one update. Counts cover what is committed, by this attempt and by earlier ones. */
public record FlowReport(
        @JsonPropertyDescription("The flow, as catalog.schema.name.")
        String name,

        @JsonPropertyDescription("The table that it writes.")
        String dataset,

        @JsonPropertyDescription("Where the flow stands.") FlowState state,

        @JsonPropertyDescription("How it brings its table up to date.")
        @SchemaFrom(type = String.class)
        @Nullable
        @JsonFormat(with = JsonFormat.Feature.READ_UNKNOWN_ENUM_VALUES_AS_NULL)
        Technique technique,

        @JsonPropertyDescription("Why a materialized view was recomputed. The message says more.")
        @SchemaFrom(type = String.class)
        @Nullable
        RecomputeReason recomputeReason,

        @JsonPropertyDescription("Rows written to the table.")
        long outputRows,

        @JsonPropertyDescription("Rows dropped by an expectation.")
        long droppedRows,

        @JsonPropertyDescription("Rows moved to the quarantine table.")
        long quarantinedRows,

        @JsonPropertyDescription("For AUTO CDC, the table's rows that were inserted or changed.") @Nullable
        Long upsertedRows,

        @JsonPropertyDescription("For AUTO CDC, the table's rows that a delete removed or closed.") @Nullable
        Long deletedRows,

        @JsonPropertyDescription("For AUTO CDC, events that lost a tie with another of the same key and sequence.")
        @Nullable
        Long tiedEvents,

        @JsonPropertyDescription("Rows of files with a value that was rescued.") @Nullable
        Long rescuedRows,

        @JsonPropertyDescription("Rows that a watermark left out as too late.") @Nullable
        Long lateRows,

        @JsonPropertyDescription("Rows that a row filter hid from the flow.") @Nullable
        Long filteredRows,

        @JsonPropertyDescription("Counts for each rule.") List<ExpectationReport> expectations,

        @JsonPropertyDescription("Why it failed, waits, did not run or was recomputed.") @Nullable
        String message,

        @JsonPropertyDescription("How often it was retried in this attempt.")
        int retries,

        @JsonPropertyDescription("When it started, in RFC 3339.") @Nullable
        String startTime,

        @JsonPropertyDescription("When it ended, in RFC 3339.") @Nullable
        String completionTime,

        @JsonPropertyDescription("When it last committed a batch in this attempt, in RFC 3339.") @Nullable
        String lastBatchTime,

        @JsonPropertyDescription("What its stream had yet to read after the last batch.") @Nullable
        Backlog backlog,

        @JsonPropertyDescription("The Flow that declares it, as Kind/name.") @Nullable
        String resource) {

    public FlowReport {
        expectations = expectations == null ? List.of() : List.copyOf(expectations);
    }
}
