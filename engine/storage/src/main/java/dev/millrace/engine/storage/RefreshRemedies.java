package dev.millrace.engine.storage;

import dev.millrace.engine.model.TableName;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;

/** The errors that a full refresh fixes, and their remedies. */
public final class RefreshRemedies {
    private RefreshRemedies() {}

    /** Takes a sentence without its full stop. */
    public static ProblemException change(TableName table, String what) {
        return new ProblemException(Reason.IncompatibleChange, what + ".", "Undo the change, or " + refresh(table));
    }

    /** The middle of a remedy. */
    public static String reset(String flow) {
        return "keep the rows and start the stream again with --reset-checkpoint %s=START (in a PipelineUpdate, spec.resetCheckpoints)"
                .formatted(flow);
    }

    /** The end of a remedy, with both ways to go on without a checkpoint. */
    public static String refreshOrReset(TableName table, String flow) {
        return refresh(table) + " Or " + reset(flow) + ".";
    }

    /** The end of a remedy. */
    public static String refresh(TableName table) {
        return "rebuild the table from its sources with --full-refresh %s (in a PipelineUpdate, spec.fullRefresh)."
                .formatted(table.lastPart());
    }
}
