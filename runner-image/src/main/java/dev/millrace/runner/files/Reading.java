package dev.millrace.runner.files;

import dev.millrace.report.Problem;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the reads of one query share.
 *
 * @param rescued null unless the query's rows are committed
 * @param waits whether a file was left for later because it is still being written
 */
record Reading(
        SurveyCache surveys,
        Consumer<Problem> notes,
        Purpose purpose,
        @Nullable RescuedValues rescued,
        AtomicBoolean waits) {

    /** It decides what a batch read does about a file that is still being written. */
    enum Purpose {
        /** Refuses it, having no report to tell of it. */
        QUERY,
        /** Takes its whole lines, since the next refresh reads it again. */
        VIEW,
        /** Waits for it, since a ONCE flow would never get the rest, and a snapshot would delete it. */
        TABLE
    }
}
