package dev.millrace.connector.files.internal;

import com.google.common.collect.AbstractIterator;
import dev.millrace.engine.spark.SparkSettings;
import dev.millrace.engine.spark.stream.BatchStreams;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.util.LineReader;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Reads parts of files that hold one {@link StrictRows} object on each line. */
public final class JsonRanges {
    private static final int BUFFER = 256 << 10;

    public record Range(String file, long start, long length) implements Serializable {}

    private final SparkSession spark;
    private final StructType declared;
    private final Broadcast<SerializableConfiguration> hadoop;

    public JsonRanges(SparkSession spark, StructType declared) {
        this.spark = spark;
        this.declared = declared;
        this.hadoop = SerializableConfiguration.broadcast(spark.sparkContext(), SparkSettings.hadoop(spark));
    }

    /** One batch of a stream, with a task for each list. */
    public Dataset<Row> batch(List<List<Range>> tasks) {
        var rows = JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(tasks, Math.max(1, tasks.size()))
                .flatMap(new Task(declared, spark.conf().get("spark.sql.session.timeZone"), hadoop));
        return BatchStreams.batch(spark, rows.rdd(), StrictRows.columns(declared));
    }

    private record Task(StructType declared, String zone, Broadcast<SerializableConfiguration> hadoop)
            implements FlatMapFunction<List<Range>, InternalRow> {
        @Override
        public Iterator<InternalRow> call(List<Range> ranges) {
            return new Rows(
                    ranges.iterator(),
                    StrictRows.ofAccepted(declared, zone),
                    hadoop.value().value());
        }
    }

    private static final class Rows extends AbstractIterator<InternalRow> {
        private final Iterator<Range> ranges;
        private final StrictRows decoder;
        private final Configuration hadoop;
        private final Text line = new Text();
        private @Nullable LineReader lines;
        private String file = "";
        private long left;

        Rows(Iterator<Range> ranges, StrictRows decoder, Configuration hadoop) {
            this.ranges = ranges;
            this.decoder = decoder;
            this.hadoop = hadoop;
            TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> IOUtils.closeQuietly(lines));
        }

        @Override
        protected @Nullable InternalRow computeNext() {
            try {
                while (left == 0) {
                    if (!ranges.hasNext()) {
                        return endOfData();
                    }
                    open(ranges.next());
                }
                int taken = Objects.requireNonNull(lines).readLine(line);
                if (taken == 0) {
                    throw ReadErrors.of(
                            "The pushed rows in " + file + " are cut short.", "Restore the file from a backup.");
                }
                left -= taken;
                return decoder.read(line.copyBytes());
            } catch (StrictRows.Mismatch e) {
                throw ReadErrors.of(
                        "A pushed row in %s was accepted under other columns, and now %s."
                                .formatted(file, e.getMessage()),
                        "Give the Flow its earlier columns again until the rows that wait are written. None is lost.");
            } catch (IOException e) {
                throw new ProblemException(
                        new Problem(
                                Reason.StorageUnavailable,
                                "The pushed rows in %s cannot be read (%s)."
                                        .formatted(file, e.getClass().getSimpleName()),
                                "Check that the storage can be reached, and that nothing else deletes from that folder.",
                                null),
                        null,
                        e);
            }
        }

        private void open(Range range) throws IOException {
            IOUtils.closeQuietly(lines);
            file = range.file();
            Path path = new Path(file);
            FSDataInputStream in = path.getFileSystem(hadoop).open(path);
            lines = new LineReader(
                    BoundedInputStream.builder()
                            .setInputStream(in)
                            .setMaxCount(range.length())
                            .get(),
                    (int) Math.min(BUFFER, range.length()));
            in.seek(range.start());
            left = range.length();
        }
    }
}
