package dev.millrace.engine.table.cdc;

import static dev.millrace.engine.table.cdc.EventColumns.END_AT;
import static dev.millrace.engine.table.cdc.EventColumns.KIND;
import static dev.millrace.engine.table.cdc.EventColumns.SEQUENCE;
import static dev.millrace.engine.table.cdc.EventColumns.SETTLED;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.model.CdcDefinition;
import dev.millrace.engine.spark.Materializer;
import dev.millrace.engine.spark.delta.DeltaCommit;
import dev.millrace.engine.table.quality.Counts;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.LongAccumulator;

/**
 * Applies a batch of events to a table. For the keys that the batch has, it replays the remembered events together with
 * the new ones, and writes what differs from the table. It commits nothing: the files go into the two given commits.
 */
public final class CdcMerge {
    private final EventReplay replay;
    private final DeltaCommit state;
    private final FileRewrite rewrite;
    private final ToLongFunction<Dataset<Row>> ties;

    /** @param ties keeps the events that have lost a tie, and says how many it had not seen before */
    public CdcMerge(TableNode node, DeltaCommit table, DeltaCommit state, ToLongFunction<Dataset<Row>> ties) {
        this.replay = replayOf(node);
        this.state = state;
        this.rewrite = new FileRewrite(replay.cdc(), table);
        this.ties = ties;
    }

    static EventReplay replayOf(TableNode node) {
        CdcDefinition cdc = node.cdc().orElseThrow();
        boolean ignoresNulls = node.flows().stream()
                .map(flow -> flow.definition().cdc())
                .anyMatch(each -> each != null && each.ignoreNulls() != null);
        return new EventReplay(cdc, ignoresNulls);
    }

    /** The version of the last snapshot in these remembered events, as one row. It is NULL if there was none. */
    public static Dataset<Row> lastSnapshot(Dataset<Row> state) {
        return state.filter(col(KIND).equalTo(EventColumns.SNAPSHOT))
                .agg(functions.max(SEQUENCE).as("last"));
    }

    /** Takes a flow's clauses, and the rows of {@link ChangeFeed#events} in the state's types. */
    public Counts apply(CdcDefinition flow, Dataset<Row> incoming) {
        Dataset<Row> all =
                flow.snapshots() ? new SnapshotEvents(flow, rewrite.rows(), state.rows()).of(incoming) : incoming;
        try (Materializer fixed = new Materializer()) {
            Dataset<Row> batch = fixed.of(all);
            BatchKeys keys = new BatchKeys(replay.events(), batch);
            if (keys.isEmpty()) {
                return Counts.NONE;
            }
            Dataset<Row> current = fixed.of(keys.narrow(rewrite.rows()));
            Dataset<Row> keyed = keys.narrow(replay.stored(state.rows()).filter(EventColumns.isKeyed()))
                    .unionByName(batch.filter(EventColumns.isKeyed()).withColumn(EventReplay.UNSTORED, lit(true)));
            Dataset<Row> ranked = new EventRanking(replay).withRows(keyed, current);
            LateEvents late = new LateEvents(replay, flow);
            LongAccumulator losers = batch.sparkSession().sparkContext().longAccumulator();
            LongAccumulator lateEvents = batch.sparkSession().sparkContext().longAccumulator();
            Column counts = when(col(EventRanking.COUNTS), true)
                    .when(col(EventRanking.LOST), leftOut(losers))
                    .when(late.isLate(), leftOut(lateEvents))
                    .otherwise(false);
            Dataset<Row> truncates =
                    state.rows().unionByName(batch).filter(col(KIND).equalTo(EventColumns.TRUNCATE));
            Dataset<Row> played = fixed.of(replay.play(ranked.filter(counts).selectExpr(keyed.columns()), truncates));
            Counts notApplied = Counts.NONE
                    .plus(Counts.LATE, lateEvents.isZero() ? 0 : late.count(ranked))
                    .plus(
                            Counts.TIED,
                            losers.isZero()
                                    ? 0
                                    : ties.applyAsLong(fixed.of(
                                            TiedEvents.of(flow, EventReplay.notTruncated(ranked, truncates)))));
            Column truncated = EventColumns.upserts().and(col(EventReplay.GONE));
            state.write(replay.toStore(played.filter(col(EventReplay.UNSTORED).and(functions.not(truncated)))
                            .selectExpr(batch.columns()))
                    .unionByName(batch.filter(functions.not(EventColumns.isKeyed())))
                    .repartition(keys.files()));
            return rewrite.apply(open(current, played), replay.rows(played), fixed)
                    .plus(notApplied);
        }
    }

    /** False, and a note that there was such an event. Most batches have none, and are spared a second pass to count them. */
    private static Column leftOut(LongAccumulator seen) {
        UDF0<Boolean> note = () -> {
            seen.add(1);
            return false;
        };
        return functions.udf(note, DataTypes.BooleanType).asNondeterministic().apply();
    }

    /** The rows that the replay speaks for. Versions that ended by the key's settled event are final, except that upsert's own. */
    private Dataset<Row> open(Dataset<Row> current, Dataset<Row> played) {
        Column own = EventColumns.upserts()
                .and(col("t." + EventColumns.START_AT).eqNullSafe(col("e." + EventColumns.START)));
        return replay.cdc().keepsHistory()
                ? current.as("t")
                        .join(
                                played.filter(col(SETTLED)).as("e"),
                                replay.events()
                                        .sameKey("t", "e")
                                        .and(col("t." + END_AT).leq(col("e." + SEQUENCE)))
                                        .and(functions.not(own)),
                                "left_anti")
                : current;
    }
}
