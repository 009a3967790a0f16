package dev.millrace.runner.cdc;

import static org.apache.spark.sql.functions.col;

import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.spark.Snapshots;
import dev.millrace.runner.spark.delta.DeltaCommit;
import dev.millrace.runner.spark.plan.Queries;
import dev.millrace.runner.sql.Edit;
import java.time.Instant;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/**
 * Takes the values that a statement is about to delete or change out of the remembered events, which would otherwise keep them and
 * bring them back with the key's next event. Of a key that keeps a row, only its last sequence is left, as after an expiry: the
 * table has the rest, before and after the statement. Of any other nothing is left.
 */
public record Erasure(TableNode node, Edit edit, Dataset<Row> table) {
    private static final String KEYS = "__millrace_keys";
    private static final Instant END_OF_TIME = Instant.parse("9999-12-31T00:00:00Z");

    public void rewrite(DeltaCommit commit) {
        Replay replay = Changes.replayOf(node);
        Events events = replay.events();
        Dataset<Row> state = commit.rows();
        Column[] keys = events.keysOfRow().toArray(Column[]::new);
        try (Snapshots fixed = new Snapshots()) {
            Dataset<Row> touched = fixed.of(edit.matching(table)
                    .select(keys)
                    .union(remembered(events, state))
                    .distinct());
            Dataset<Row> staying = edit.deletes()
                    ? table.as(edit.alias())
                            .filter(functions.not(
                                    Queries.expression(edit.condition()).eqNullSafe(true)))
                    : table;
            Dataset<Row> keyed = state.filter(Events.isKeyed());
            Dataset<Row> others = state.filter(functions.not(Events.isKeyed()));
            Dataset<Row> own = among(events, keyed, touched, "left_semi");
            Dataset<Row> folded = Expiry.fold(
                    replay,
                    (edit.deletes() ? among(events, own, staying.select(keys), "left_semi") : own).union(others),
                    END_OF_TIME);
            commit.removeAll();
            commit.write(
                    among(events, keyed, touched, "left_anti").union(others).union(folded.filter(Events.isKeyed())));
        }
    }

    /** The keys whose events hold such values, though the table may no longer. */
    private Dataset<Row> remembered(Events events, Dataset<Row> state) {
        Column ids = functions.struct(events.keyColumns()).as(KEYS);
        Column[] keyNames = Stream.concat(
                        IntStream.range(0, events.keyNames().size())
                                .mapToObj(i -> col(events.keys().get(i))
                                        .as(events.keyNames().get(i))),
                        Stream.of(ids))
                .toArray(Column[]::new);
        // The condition may name a column that one of these lacks, and is then not about it.
        return Stream.of(
                        state.filter(col(Events.ROW).isNotNull()).select(col(Events.ROW + ".*"), ids),
                        state.filter(Events.isKeyed()).select(keyNames))
                .filter(edit::suits)
                .map(rows -> edit.matching(rows).select(KEYS + ".*"))
                .reduce(state.select(events.keyColumns()).limit(0), Dataset::union);
    }

    private static Dataset<Row> among(Events events, Dataset<Row> rows, Dataset<Row> keys, String join) {
        return rows.as("e").join(keys.as("k"), events.sameKey("e", "k"), join);
    }
}
