package dev.millrace.connector.files.internal;

import com.google.common.collect.AbstractIterator;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.report.ProblemException;
import org.apache.commons.io.IOUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The rows of one slice. Any failure leaves here with the file's name. */
final class FileRows extends AbstractIterator<InternalRow> {
    private static final Logger LOG = LoggerFactory.getLogger(FileRows.class);

    private final FormatReader reader;
    private final ReadOptions options;
    private final FileSlice slice;
    private final BadRecords badRecords;
    private final RowBuilder builder;
    private final @Nullable RescuedPartWriter copies;
    private final long grownFrom;
    private @Nullable SliceRecords records;

    /** @param grownFrom the size up to which an earlier batch has the file's rows */
    FileRows(FormatReader reader, RowLayout layout, FileSlice slice, long grownFrom) {
        this.reader = reader;
        this.options = layout.options();
        this.slice = slice;
        this.badRecords = new BadRecords(options, slice);
        this.grownFrom = grownFrom;
        this.copies =
                layout.rescueTarget() == null ? null : new RescuedPartWriter(layout.rescueTarget(), layout, slice);
        this.builder = new RowBuilder(layout, slice.path(), badRecords, copies);
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> close());
    }

    @Override
    protected @Nullable InternalRow computeNext() {
        try {
            if (records == null) {
                records = new SliceRecords(slice, reader.read(slice, builder.content()));
                if (grownFrom > 0) {
                    records.skipTo(grownFrom, reader, builder.content());
                }
            }
            for (ParsedRecord record; (record = records.next()) != null; ) {
                InternalRow row = builder.build(record);
                if (row != null) {
                    return row;
                }
            }
        } catch (Exception e) {
            ProblemException fault = ReadErrors.explain(slice.path(), e, options);
            if (!ReadErrors.isSkipped(e, options)) {
                throw fault;
            }
            LOG.warn(
                    "{} The rest of it is skipped, as the options ask.",
                    fault.problem().message());
        }
        close();
        return endOfData();
    }

    private void close() {
        IOUtils.closeQuietly(records);
        // The task holds this object until it ends, and may read thousands of files.
        records = null;
        badRecords.close();
        if (copies != null) {
            copies.close();
        }
    }
}
