package dev.millrace.connector.jdbc;

import dev.millrace.connector.api.SchemaChangedException;
import dev.millrace.engine.spark.plan.Types;
import dev.millrace.engine.spark.stream.BatchStreams;
import dev.millrace.engine.spark.stream.Batches;
import dev.millrace.engine.storage.RefreshRemedies;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Follows a table of a database. Each batch is one read, whose rows are kept in the checkpoint until the table has them:
 * a database would answer a replay differently. So the cursor moves with the batch's number, in the commit of its rows.
 *
 * <p>A read has the rows from a little before the highest cursor so far, and those at lower values where the database reports
 * {@link DatabaseChanges}. The batch is the ones that were not there before. With (a, 3) and (b, 9) read and a lookback of 1, a late
 * commit adds (c, 3). The next read has 8 and up, and 3. It finds a, b and c, of which only c has no fingerprint.
 *
 * <p>So reading too much repeats nothing, and whenever there is doubt the whole table is read.
 */
final class CursorBatches implements Batches {
    private final SparkSession spark;
    private final JdbcTable table;
    private final StructType columns;
    private final Cursor cursor;
    private final Runnable fence;
    private final PollLog log;
    private final Fingerprints fingerprints;
    private boolean pollsOnce;
    private boolean hasPolled;

    CursorBatches(SparkSession spark, JdbcTable table, StructType columns, Cursor cursor, Runnable fence, PollLog log) {
        this.spark = spark;
        this.table = table;
        this.columns = columns;
        this.cursor = cursor;
        this.fence = fence;
        this.log = log;
        this.fingerprints = new Fingerprints(spark, log.folder(), cursor, columns);
    }

    @Override
    public void stopAtPresent() {
        pollsOnce = true;
    }

    @Override
    public long next(long committed) {
        if (log.has(committed + 1)) {
            return committed + 1;
        }
        fence.run();
        Optional<Poll> last = log.batch(committed);
        last.ifPresent(poll -> log.release(committed, poll));
        if (pollsOnce && hasPolled) {
            return committed;
        }
        hasPolled = true;
        return poll(last.map(Poll::asWritten), committed) ? committed + 1 : committed;
    }

    /** Returns whether it has found new rows, and made them the next batch. */
    private boolean poll(Optional<Poll> last, long committed) {
        Optional<Poll.Memory> memory = last.map(Poll::memory);
        BigDecimal from = last.map(Poll::from).orElse(null);
        DatabaseChanges changes = changes(memory, from);
        Dataset<Row> source = changes.unknown() ? table.rows() : table.rows(cursor, from, changes.condition());
        if (!Types.bare(source.schema()).equals(columns)) {
            throw new SchemaChangedException(List.of(source.columns()));
        }
        String name = (committed + 1) + "." + UUID.randomUUID();
        source.write().parquet(log.part(name, "read"));
        Dataset<Row> read = read(name);
        Cursor.Bounds bounds = cursor.bounds(read);
        long fresh = last.isEmpty()
                ? bounds.rows()
                : unseen(read, bounds.lowest(), last).count();
        Optional<ProblemException> refusal =
                last.flatMap(poll -> refusal(poll, bounds, fresh).or(() -> volatileRows(poll, read, bounds, fresh)));
        if (refusal.isPresent() || bounds.rows() == 0 || (fresh == 0 && !changes.unknown())) {
            log.discard(name);
            if (refusal.isPresent()) {
                throw refusal.get();
            } else if (memory.isPresent() && !memory.get().mark().equals(changes.mark())) {
                fence.run();
                log.replace(committed, last.orElseThrow().marked(memory.get(), changes.mark()));
            }
            return false;
        }
        Poll poll = new Poll(
                name,
                Stream.concat(last.map(Poll::highest).stream(), Stream.ofNullable(bounds.highest()))
                        .max(Comparator.naturalOrder())
                        .orElse(null),
                Optional.ofNullable(bounds.newest())
                        .map(newest -> newest.subtract(cursor.lookback()))
                        .orElse(changes.unknown() ? null : from),
                false,
                new Poll.Memory(
                        fingerprints.add(memory.map(Poll.Memory::fingerprints).orElse(null), read, bounds.rows(), name),
                        bounds.lowest(),
                        memory.map(known -> known.taken() + fresh).orElse(bounds.rows()),
                        table.address(),
                        changes.mark()));
        fence.run();
        if (fresh > 0) {
            log.plan(committed + 1, poll);
        } else {
            log.replace(committed, poll.asWritten());
            log.release(committed, poll.asWritten());
        }
        return fresh > 0;
    }

    private DatabaseChanges changes(Optional<Poll.Memory> memory, @Nullable BigDecimal from) {
        Optional<DatabaseChanges.Mark> last = memory.filter(known ->
                        known.address().equals(table.address()) && fingerprints.areCurrent(known.fingerprints()))
                .map(Poll.Memory::mark);
        return table.isLookbackOnly()
                ? new DatabaseChanges(DatabaseChanges.Mark.NONE, null, last.isEmpty())
                : DatabaseChanges.since(last.orElse(DatabaseChanges.Mark.NONE), table, cursor, from);
    }

    /** All cases follow a read of the whole table. */
    private Optional<ProblemException> refusal(Poll last, Cursor.Bounds bounds, long fresh) {
        Poll.Memory memory = last.memory();
        BigDecimal from = last.from();
        BigDecimal highest = bounds.highest();
        if (memory != null && !memory.address().equals(table.address()) && fresh == bounds.rows()) {
            return Optional.of(otherTable("The URL has changed, and %s there has none of the rows that were read."));
        } else if (memory == null && from != null && highest != null && highest.compareTo(from) < 0) {
            return Optional.of(
                    otherTable(
                            "Every row of %s lies before the cursor's position, so the checkpoint cannot tell which were read."));
        } else if (memory == null && from != null && bounds.newest() != null && cursor.isFarAhead(from)) {
            return Optional.of(new ProblemException(
                    Reason.RowsWouldBeLost,
                    "A time in the future has moved the cursor of %s past later rows, and the checkpoint cannot tell which were read."
                            .formatted(table.label()),
                    "Read them all with --full-refresh TABLE, or " + RefreshRemedies.reset("FLOW")
                            + ", where START is earliest."));
        }
        return Optional.empty();
    }

    /** A view or a subquery with a column such as now() would give all its rows again at every read. */
    private Optional<ProblemException> volatileRows(Poll last, Dataset<Row> read, Cursor.Bounds bounds, long fresh) {
        Poll.Memory memory = last.memory();
        if (memory == null || memory.mark().sums() == null || table.isLookbackOnly() || fresh < bounds.rows()) {
            return Optional.empty();
        }
        long changed = fingerprints.countAtKnownPositions(memory.fingerprints(), read);
        return changed < 2
                ? Optional.empty()
                : Optional.of(new ProblemException(
                        Reason.RowsWouldRepeat,
                        "Every row read from %s differs from the last read, and %d have kept their cursor."
                                .formatted(table.label(), changed),
                        "Take a column that changes by itself, such as now(), out of it. If the rows were corrected, use"
                                + " --full-refresh TABLE. To read only the lookback, set lookbackOnly."));
    }

    private ProblemException otherTable(String what) {
        return new ProblemException(
                Reason.SourceChanged,
                what.formatted(table.label()),
                "If this is another database by mistake, go back to the earlier URL. Otherwise replace the rows with"
                        + " --full-refresh TABLE, or " + RefreshRemedies.reset("FLOW") + ", where START is earliest.");
    }

    @Override
    public Dataset<Row> rows(long start, long end) {
        Optional<Poll> poll = log.batch(end).filter(batch -> start < end && !batch.written());
        if (poll.isEmpty()) {
            return BatchStreams.batch(spark.createDataFrame(List.of(), columns));
        }
        BigDecimal lowest = poll.map(Poll::memory).map(Poll.Memory::lowest).orElse(null);
        return BatchStreams.batch(unseen(read(poll.get().folder()), lowest, log.batch(end - 1)));
    }

    /** How many of the rows that were taken the database no longer has, at least. It reads the whole table. */
    long gone() {
        return log.last()
                .map(last -> {
                    Dataset<Row> now = table.rows().localCheckpoint();
                    Poll.Memory memory = last.memory();
                    Cursor.Bounds bounds = cursor.bounds(now);
                    long fresh = unseen(now, bounds.lowest(), Optional.of(last)).count();
                    return memory == null
                            ? seen(last).count()
                                    - (now.filter(cursor.from(last.from())).count() - fresh)
                            : memory.taken() - (bounds.rows() - fresh);
                })
                .orElse(0L);
    }

    private Dataset<Row> read(String name) {
        return Fingerprints.parquet(spark).schema(columns).parquet(log.part(name, "read"));
    }

    private Dataset<Row> seen(Poll poll) {
        return Fingerprints.parquet(spark).parquet(log.part(poll.folder(), "seen"));
    }

    /** Rows past the highest position so far need no comparison. */
    private Dataset<Row> unseen(Dataset<Row> read, @Nullable BigDecimal lowest, Optional<Poll> last) {
        if (last.isEmpty()) {
            return read;
        }
        Poll.Memory memory = last.get().memory();
        Column past = last.map(Poll::highest).map(cursor::past).orElse(functions.lit(false));
        Dataset<Row> others = read.filter(functions.not(past));
        return read.filter(past)
                .union(
                        memory == null
                                ? fingerprints.unseen(
                                        others.filter(cursor.from(last.get().from())),
                                        fingerprints.of(seen(last.get())))
                                : fingerprints.unseen(others, fingerprints.at(memory.fingerprints(), others, lowest)));
    }
}
