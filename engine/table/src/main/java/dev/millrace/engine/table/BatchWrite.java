package dev.millrace.engine.table;

import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.model.CdcDefinition;
import dev.millrace.engine.model.Sink;
import dev.millrace.engine.spark.Materializer;
import dev.millrace.engine.spark.delta.DeltaCommit;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.table.quality.Counts;
import dev.millrace.engine.table.quality.ExpectationEvaluator;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Computes a batch once: checks its rows, writes their files into a commit, and counts. */
final class BatchWrite {
    private final TableNode table;
    private final UpdateStorage storage;
    private final Batch batch;
    private final DeltaCommit commit;
    private final Ledger ledger;
    private final ExpectationEvaluator evaluator;
    private final SparkSession spark;

    BatchWrite(TableNode table, UpdateStorage storage, Batch batch, DeltaCommit commit, Ledger ledger) {
        this.table = table;
        this.storage = storage;
        this.batch = batch;
        this.commit = commit;
        this.ledger = ledger;
        this.evaluator = new ExpectationEvaluator(table.rules());
        this.spark = batch.rows().sparkSession();
    }

    Counts run(StructType schema) {
        Sink sink = table.definition().sink();
        if (sink != null) {
            return deliver(sink);
        }
        CdcDefinition cdc = batch.flow().definition().cdc();
        Dataset<Row> rows = cdc == null ? SchemaAlignment.to(batch.rows(), table.definition(), schema) : batch.rows();
        Optional<Column> window = Optional.ofNullable(batch.flow().definition().replaceWhere())
                .map(sql -> Materializer.withFixedClock(rows, Queries.condition(rows, sql)));
        removeReplaced(commit, window);
        try (Materializer fixed = new Materializer()) {
            Dataset<Row> marked = evaluator.evaluate(window.map(rows::filter).orElse(rows));
            boolean quarantines = CompanionTable.quarantines(spark, table, rows.schema(), storage);
            Dataset<Row> evaluated = quarantines ? fixed.of(marked) : marked;
            Dataset<Row> kept = evaluator.kept(evaluated);
            Optional<Dataset<Row>> gone = batch.removed().map(old -> ExpectationEvaluator.passing(table.rules(), old));
            Counts written = cdc == null
                    ? Counts.NONE.plus(Counts.OUTPUT, write(commit, kept, gone))
                    : new RememberedEvents(spark, table, storage, ledger).apply(cdc, kept, schema, commit);
            Counts counts = evaluator.take();
            if (quarantines
                    && (counts.get(Counts.QUARANTINED) > 0 || !batch.mode().accumulates() || gone.isPresent())) {
                CompanionTable quarantine = CompanionTable.quarantine(table.definition(), storage, ledger.generation());
                DeltaCommit own = quarantine.table().begin(spark);
                removeReplaced(own, window);
                ExpectationEvaluator again = new ExpectationEvaluator(table.rules());
                write(
                        own,
                        quarantine.align(evaluator.quarantined(evaluated), own),
                        batch.removed().map(old -> quarantine.align(again.quarantined(again.evaluate(old)), own)));
                quarantine.stage(own, commit);
            }
            return written.plus(counts).plus(batch.viewCounts().get());
        }
    }

    private static long write(DeltaCommit to, Dataset<Row> rows, Optional<Dataset<Row>> removed) {
        return removed.isPresent() ? new RowPatch(to).apply(rows, removed.get()) : to.write(rows);
    }

    /** The rows are computed first, so that a sink may use them twice or not at all. */
    private Counts deliver(Sink sink) {
        try (Materializer fixed = new Materializer()) {
            Dataset<Row> rows = fixed.of(batch.rows());
            Counts counts = batch.viewCounts().get().plus(Counts.OUTPUT, rows.count());
            storage.fence().run();
            sink.write(rows, batch.id());
            return counts;
        }
    }

    private void removeReplaced(DeltaCommit from, Optional<Column> window) {
        if (from.base().isPresent() && batch.mode() == Batch.Mode.REPLACE_ALL) {
            from.removeAll();
        }
        window.ifPresent(from::removeWhere);
    }
}
