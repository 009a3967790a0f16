package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.internal.FormatReader.RecordIterator;
import dev.millrace.connector.files.internal.FormatReader.Records;
import dev.millrace.connector.files.landing.FileEnding;
import dev.millrace.connector.files.options.DataFormat;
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
    private final FileSlice slice;
    private final Records records;
    private final Deque<ParsedRecord> ahead = new ArrayDeque<>(1);
    private boolean mayBeCut;

    SliceRecords(FileSlice slice, Records records) {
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
            RecordIterator taken = earlier.iterator();
            for (ParsedRecord old; (old = taken.next()) != null; ) {
                ParsedRecord now = records.iterator().next();
                if (now == null || !ahead.isEmpty()) {
                    throw ReadErrors.of(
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
    ParsedRecord next() throws IOException {
        ParsedRecord record = ahead.isEmpty() ? records.iterator().next() : ahead.poll();
        if (record == null || !mayBeCut || record.defect() == null || record.isUnread()) {
            return record;
        }
        // In a file whose earlier rows are ragged too, a short last one tells nothing.
        mayBeCut = false;
        ParsedRecord following = records.iterator().next();
        if (following != null) {
            ahead.add(following);
        } else if (FileEnding.of(slice.landed(), slice.options(), slice.hadoop())
                        .state()
                == FileEnding.State.CUT) {
            return ParsedRecord.unreadable(
                    record.values.length,
                    Objects.requireNonNullElse(record.text(), ""),
                    record.place,
                    "the file ends in the middle of the record");
        }
        return record;
    }

    @Override
    public void close() throws IOException {
        records.source().close();
    }
}
