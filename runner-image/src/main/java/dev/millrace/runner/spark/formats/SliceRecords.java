package dev.millrace.runner.spark.formats;

import dev.millrace.runner.files.landing.Ending;
import dev.millrace.runner.files.options.DataFormat;
import dev.millrace.runner.spark.formats.FormatReader.Drafts;
import dev.millrace.runner.spark.formats.FormatReader.Records;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Objects;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A reader's records of a slice, without those that an earlier batch has taken, and with no value from a cut line. */
final class SliceRecords implements Closeable {
    private final Slice slice;
    private final Records records;
    private final Deque<Draft> ahead = new ArrayDeque<>(1);
    private boolean mayBeCut;

    SliceRecords(Slice slice, Records records) {
        this.slice = slice;
        this.records = records;
        this.mayBeCut = slice.options().format() == DataFormat.CSV
                && slice.isLast()
                && !slice.options().has("mode");
    }

    /**
     * Passes over the records that the file had at this size. They are counted by reading, and not by bytes, which also holds
     * for a compressed file. The last of them is given again if it has been completed since.
     */
    void skipTo(long size, FormatReader reader, StructType columns) throws IOException {
        Records earlier = reader.read(slice.whenOfSize(size), columns);
        try (Closeable source = earlier.source()) {
            Drafts taken = earlier.drafts();
            for (Draft old; (old = taken.next()) != null; ) {
                Draft now = records.drafts().next();
                if (now == null || !ahead.isEmpty()) {
                    throw Faults.of(
                            "It has grown, and its first records no longer read as they did.",
                            "Set the options that say how it is laid out, or run a full refresh of this table.");
                } else if (!Objects.equals(old.text(), now.text())
                        && (old.isUnread() || !Arrays.equals(old.values, now.values))) {
                    ahead.add(now);
                }
            }
        }
    }

    @Nullable
    Draft next() throws IOException {
        Draft draft = ahead.isEmpty() ? records.drafts().next() : ahead.poll();
        if (draft == null || !mayBeCut || draft.flaw() == null || draft.isUnread()) {
            return draft;
        }
        // In a file whose earlier rows are ragged too, a short last one tells nothing.
        mayBeCut = false;
        Draft following = records.drafts().next();
        if (following != null) {
            ahead.add(following);
        } else if (Ending.of(slice.landed(), slice.options(), slice.hadoop()).state() == Ending.State.CUT) {
            return Draft.unreadable(
                    draft.values.length,
                    Objects.requireNonNullElse(draft.text(), ""),
                    draft.place,
                    "the file ends in the middle of the record");
        }
        return draft;
    }

    @Override
    public void close() throws IOException {
        records.source().close();
    }
}
