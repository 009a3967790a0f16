package dev.millrace.runner.jdbc;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.files.SchemaChangedException;
import dev.millrace.runner.spark.plan.Queries;
import dev.millrace.runner.spark.plan.Types;
import dev.millrace.runner.spark.stream.Batches;
import dev.millrace.runner.spark.stream.OwnStreams;
import dev.millrace.runner.storage.StateFiles;
import dev.millrace.runner.table.Writer;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Follows a table of a database. Each batch is one query, whose rows are kept in the checkpoint until the table has them:
 * a database would answer a replay differently. So the cursor moves with the batch's number, in the commit of its rows.
 *
 * <p>Each query starts a little before the highest cursor so far, and leaves out the rows that the last one saw there. With
 * the rows (a, 7) and (b, 9) read and a lookback of 1, the next query asks for 8 and up. It finds (b, 9), (c, 9) and (d, 8),
 * of which b was seen, so the batch is c and d.
 */
final class CursorBatches implements Batches {
    private static final String NTH = "__millrace_nth";

    /**
     * One batch. This is a stored format.
     *
     * @param folder holds {@code read}, the query's rows, and {@code seen}, those of them that the next query will find again
     * @param highest the highest position so far; null until a row has had one
     * @param from where the next query starts. It never goes back, since nothing before it is remembered.
     * @param written whether the table has the batch, and {@code read} may be gone
     */
    private record Poll(
            String folder,
            @Nullable BigDecimal highest,
            @Nullable BigDecimal from,
            boolean written) {}

    private final SparkSession spark;
    private final JdbcTable table;
    private final StructType columns;
    private final Cursor cursor;
    private final Writer writer;
    private final StateFiles files;
    private final Path folder;
    private boolean pollsOnce;
    private boolean hasPolled;

    CursorBatches(SparkSession spark, JdbcTable table, StructType columns, Cursor cursor, Writer writer, Path folder) {
        this.spark = spark;
        this.table = table;
        this.columns = columns;
        this.cursor = cursor;
        this.writer = writer;
        this.files = writer.files();
        this.folder = folder;
    }

    @Override
    public void stopAtPresent() {
        pollsOnce = true;
    }

    @Override
    public long next(long committed) {
        if (files.exists(file(committed + 1))) {
            return committed + 1;
        }
        writer.fence().run();
        Optional<Poll> last = batch(committed);
        last.ifPresent(poll -> release(committed, poll));
        if (pollsOnce && hasPolled) {
            return committed;
        }
        hasPolled = true;
        return poll(last, committed + 1) ? committed + 1 : committed;
    }

    /** Returns whether it has found rows, and made them this batch. */
    private boolean poll(Optional<Poll> last, long number) {
        Dataset<Row> source = table.rows();
        if (!Types.bare(source.schema()).equals(columns)) {
            throw new SchemaChangedException(List.of(source.columns()));
        }
        String name = number + "." + UUID.randomUUID();
        BigDecimal start = last.map(Poll::from).orElse(null);
        source.filter(cursor.from(start)).write().parquet(part(name, "read"));
        Dataset<Row> read = read(name, last);
        if (unseen(read, last).isEmpty()) {
            files.delete(new Path(folder, name));
            return false;
        }
        Optional<BigDecimal> highest = greatest(last.map(Poll::highest), cursor.highest(read));
        BigDecimal from = greatest(Optional.ofNullable(start), highest.map(most -> most.subtract(cursor.lookback())))
                .orElse(null);
        read.filter(cursor.from(from)).write().parquet(part(name, "seen"));
        writer.fence().run();
        // If an earlier try has got there late, its batch stands.
        files.create(file(number), new Poll(name, highest.orElse(null), from, false));
        return true;
    }

    @Override
    public Dataset<Row> rows(long start, long end) {
        Optional<Poll> poll = batch(end).filter(batch -> start < end && !batch.written());
        if (poll.isEmpty()) {
            return OwnStreams.batch(spark.createDataFrame(List.of(), columns));
        }
        Optional<Poll> last = batch(end - 1);
        return OwnStreams.batch(unseen(read(poll.get().folder(), last), last));
    }

    @Override
    public Optional<LongSummaryStatistics> waiting() {
        return Optional.empty();
    }

    /** The condition is applied again, since a database may compare more loosely. */
    private Dataset<Row> read(String name, Optional<Poll> last) {
        return parquet()
                .schema(columns)
                .parquet(part(name, "read"))
                .filter(cursor.from(last.map(Poll::from).orElse(null)));
    }

    /** Rows are compared by the columns that both queries had, and equal rows by their count. */
    private Dataset<Row> unseen(Dataset<Row> read, Optional<Poll> last) {
        if (last.isEmpty()) {
            return read;
        }
        Dataset<Row> seen = parquet().parquet(part(last.get().folder(), "seen"));
        List<String> shared = Stream.of(columns.fieldNames())
                .filter(name -> Queries.field(seen.schema(), name).isPresent())
                .toList();
        Column same = Stream.concat(shared.stream(), Stream.of(NTH))
                .map(name -> Queries.column("now", name).eqNullSafe(Queries.column("seen", name)))
                .reduce(Column::and)
                .orElseThrow();
        Column past = last.map(Poll::highest).map(cursor::past).orElse(functions.lit(false));
        return read.filter(past)
                .union(numbered(read.filter(functions.not(past)), shared)
                        .as("now")
                        .join(numbered(seen, shared).as("seen"), same, "left_anti")
                        .drop(NTH));
    }

    private static Dataset<Row> numbered(Dataset<Row> rows, List<String> by) {
        Column[] equal = by.stream().map(Queries::column).toArray(Column[]::new);
        return rows.withColumn(
                NTH, functions.row_number().over(Window.partitionBy(equal).orderBy(equal[0])));
    }

    /** Deletes what the batches so far have left and the next does not need, with the remains of queries that were cut short. */
    private void release(long committed, Poll poll) {
        if (!poll.written()) {
            files.write(file(committed), new Poll(poll.folder(), poll.highest(), poll.from(), true));
        }
        files.delete(new Path(part(poll.folder(), "read")));
        Set<String> kept = Set.of(poll.folder(), file(committed).getName());
        files.list(folder).stream()
                .filter(child -> !kept.contains(child.getName())
                        && Long.parseLong(StringUtils.substringBefore(child.getName(), ".")) <= committed)
                .forEach(files::delete);
    }

    /** Empty for the start, which is no batch. */
    private Optional<Poll> batch(long number) {
        return number == 0
                ? Optional.empty()
                : Optional.of(files.read(file(number), Poll.class)
                        .orElseThrow(() -> new ProblemException(
                                Reason.CheckpointDamaged,
                                "The cursor's position, " + file(number) + ", is missing.",
                                "Restore it from a backup, or fully refresh the table.")));
    }

    private static Optional<BigDecimal> greatest(Optional<BigDecimal> one, Optional<BigDecimal> other) {
        return Stream.concat(one.stream(), other.stream()).max(Comparator.naturalOrder());
    }

    private DataFrameReader parquet() {
        return spark.read().option("__globPaths__", false);
    }

    private Path file(long number) {
        return new Path(folder, number + ".json");
    }

    private String part(String poll, String part) {
        return new Path(folder, poll + "/" + part).toString();
    }
}
