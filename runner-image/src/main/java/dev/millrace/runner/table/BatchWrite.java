package dev.millrace.runner.table;

import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.quality.Counts;
import dev.millrace.runner.quality.Judge;
import dev.millrace.runner.spark.Queries;
import dev.millrace.runner.spark.Snapshots;
import dev.millrace.runner.spark.delta.DeltaCommit;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Computes a batch once: judges its rows, writes their files into a commit, and counts. */
final class BatchWrite {
    private final TableNode table;
    private final Quarantine quarantine;
    private final Batch batch;
    private final DeltaCommit commit;
    private final String generation;
    private final Judge judge;

    BatchWrite(TableNode table, Quarantine quarantine, Batch batch, DeltaCommit commit, String generation) {
        this.table = table;
        this.quarantine = quarantine;
        this.batch = batch;
        this.commit = commit;
        this.generation = generation;
        this.judge = new Judge(table.rules());
    }

    Counts run(StructType schema) {
        Dataset<Row> aligned = Alignment.to(batch.rows(), table.definition(), schema);
        Optional<Column> window = Optional.ofNullable(batch.flow().definition().replaceWhere())
                .map(sql -> Snapshots.atThisMoment(aligned, Queries.condition(aligned, sql)));
        Consumer<DeltaCommit> removal = from -> {
            if (from.base().isPresent() && batch.mode() == Batch.Mode.REPLACE_ALL) {
                from.removeAll();
            } else {
                window.ifPresent(from::removeWhere);
            }
        };
        removal.accept(commit);
        Dataset<Row> judged = judge.judge(window.map(aligned::filter).orElse(aligned));
        Counts counts = table.quarantines() ? Snapshots.withRows(judged, fixed -> split(fixed, removal)) : keep(judged);
        return counts.plus(batch.viewCounts().get());
    }

    private Counts keep(Dataset<Row> judged) {
        long written = commit.write(judge.kept(judged));
        return judge.take().plus(Counts.OUTPUT, written);
    }

    private Counts split(Dataset<Row> judged, Consumer<DeltaCommit> removal) {
        Counts counts = keep(judged);
        if (counts.get(Counts.QUARANTINED) > 0 || batch.mode() != Batch.Mode.APPEND) {
            quarantine.stage(judge.quarantined(judged), removal, generation, commit);
        }
        return counts;
    }
}
