package dev.millrace.studio;

import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import org.jspecify.annotations.Nullable;

/** A line of a Pipeline's history. */
public record UpdateSummary(
        String name,
        UpdateState state,
        @Nullable Reason reason,
        String cause,
        boolean validateOnly,
        boolean fullRefresh,
        long outputRows,
        @Nullable String startTime,
        @Nullable String completionTime) {}
