package dev.millrace.runner.table;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.storage.TableName;

/** The errors that a full refresh mends. */
public final class Incompatible {
    private Incompatible() {}

    /** Takes a sentence without its full stop. */
    public static ProblemException change(TableName table, String what) {
        return new ProblemException(Reason.IncompatibleChange, what + ".", "Undo the change, or " + refresh(table));
    }

    /** The end of a remedy. */
    public static String refresh(TableName table) {
        return "rebuild the table from its sources with --full-refresh %s (in a PipelineUpdate, spec.fullRefresh)."
                .formatted(table.lastPart());
    }
}
