package dev.millrace.operator.console;

import dev.millrace.api.PipelineUpdate;
import dev.millrace.naming.Names;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import org.jspecify.annotations.Nullable;

/** A line of a Pipeline's history. */
record UpdateSummary(
        String name,
        UpdateState state,
        @Nullable Reason reason,
        String cause,
        boolean validateOnly,
        boolean fullRefresh,
        long outputRows,
        @Nullable String startTime,
        @Nullable String completionTime) {

    static UpdateSummary of(PipelineUpdate update) {
        var status = update.getStatus();
        return new UpdateSummary(
                Names.of(update),
                status.state,
                status.reason,
                Updates.cause(update),
                Updates.validates(update),
                Updates.refreshesFully(update),
                status.outputRows,
                status.startTime,
                status.completionTime);
    }
}
