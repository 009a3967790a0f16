package dev.millrace.runner.spark.formats;

import com.google.common.collect.AbstractIterator;
import dev.millrace.report.ProblemException;
import dev.millrace.runner.files.options.ReadOptions;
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
    private final Slice slice;
    private final BadRecords badRecords;
    private final RowBuilder builder;
    private FormatReader.@Nullable Records records;

    FileRows(FormatReader reader, RowLayout layout, Slice slice) {
        this.reader = reader;
        this.options = layout.options();
        this.slice = slice;
        this.badRecords = new BadRecords(options, slice);
        this.builder = new RowBuilder(layout, slice.path(), badRecords);
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> close());
    }

    @Override
    protected @Nullable InternalRow computeNext() {
        try {
            if (records == null) {
                records = reader.read(slice, builder.content());
            }
            for (Draft draft; (draft = records.drafts().next()) != null; ) {
                InternalRow row = builder.build(draft);
                if (row != null) {
                    return row;
                }
            }
        } catch (Exception e) {
            ProblemException fault = Faults.explain(slice.path(), e, options);
            if (!Faults.isSkipped(e, options)) {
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
        if (records != null) {
            IOUtils.closeQuietly(records.source());
        }
        // The task holds this object until it ends, and may read thousands of files.
        records = null;
        badRecords.close();
    }
}
