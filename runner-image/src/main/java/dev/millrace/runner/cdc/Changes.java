package dev.millrace.runner.cdc;

import static dev.millrace.runner.cdc.Events.END_AT;
import static dev.millrace.runner.cdc.Events.KIND;
import static dev.millrace.runner.cdc.Events.ROW;
import static dev.millrace.runner.cdc.Events.SEQUENCE;
import static dev.millrace.runner.cdc.Events.SETTLED;
import static dev.millrace.runner.cdc.Events.START_AT;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.millrace.runner.definition.CdcDefinition;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.quality.Counts;
import dev.millrace.runner.spark.Snapshots;
import dev.millrace.runner.spark.delta.DeltaCommit;
import java.util.Arrays;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/**
 * Applies a batch of events to a table. For the keys that the batch has, it replays the remembered events together with
 * the new ones, and writes what differs from the table. It commits nothing: the files go into the two given commits.
 */
public final class Changes {
    private final Replay replay;
    private final Events events;

    private final DeltaCommit state;
    private final Rewrite rewrite;

    public Changes(TableNode node, DeltaCommit table, DeltaCommit state) {
        this.replay = replayOf(node);
        this.events = replay.events();

        this.state = state;
        this.rewrite = new Rewrite(replay.cdc(), table);
    }

    static Replay replayOf(TableNode node) {
        CdcDefinition cdc = node.cdc().orElseThrow();
        boolean ignoresNulls = node.flows().stream()
                .map(flow -> flow.definition().cdc())
                .anyMatch(each -> each != null && each.ignoreNulls() != null);
        return new Replay(cdc, !cdc.keepsHistory() && !ignoresNulls);
    }

    /** The version of the last snapshot in these remembered events, as one row. It is NULL if there was none. */
    public static Dataset<Row> lastSnapshot(Dataset<Row> state) {
        return state.filter(col(KIND).equalTo(Events.SNAPSHOT))
                .agg(functions.max(SEQUENCE).as("last"));
    }

    /** Takes a flow's clauses, and the rows of {@link ChangeFeed#events} in the state's types. */
    public Counts apply(CdcDefinition flow, Dataset<Row> incoming) {
        Dataset<Row> all =
                flow.snapshots() ? new SnapshotEvents(flow, rewrite.rows(), state.rows()).of(incoming) : incoming;
        try (Snapshots fixed = new Snapshots()) {
            Dataset<Row> batch = fixed.of(all);
            BatchKeys keys = new BatchKeys(events, batch);
            if (keys.isEmpty()) {
                return Counts.NONE;
            }
            Dataset<Row> current = fixed.of(keys.narrow(rewrite.rows()));
            Dataset<Row> known = inflate(keys.narrow(replay.stored(state.rows()).filter(Events.isKeyed())), current);
            Column truncates = col(KIND).equalTo(Events.TRUNCATE);
            Dataset<Row> played = fixed.of(replay.play(
                    known.unionByName(batch.filter(Events.isKeyed()).withColumn(Replay.UNSTORED, lit(true))),
                    state.rows().filter(truncates).unionByName(batch.filter(truncates))));
            state.write(toRemember(played)
                    .unionByName(batch.filter(functions.not(Events.isKeyed())))
                    .repartition(keys.files()));
            return rewrite.apply(open(current, played), replay.rows(played), fixed);
        }
    }

    /** Gives a settled event that lacks its row the one that the table has. */
    private Dataset<Row> inflate(Dataset<Row> known, Dataset<Row> current) {
        Column lacks = col("e." + SETTLED)
                .and(col("e." + KIND).equalTo(Events.UPSERT))
                .and(col("e." + ROW).isNull());
        Column covers = replay.cdc().keepsHistory()
                ? col("t." + START_AT)
                        .leq(col("e." + SEQUENCE))
                        .and(col("t." + END_AT).isNull().or(col("t." + END_AT).gt(col("e." + SEQUENCE))))
                : lit(true);
        Column found = col("t." + ROW).isNotNull();
        Map<String, Column> changed = Map.of(
                ROW,
                functions.coalesce(col("e." + ROW), col("t." + ROW)),
                Events.START,
                replay.cdc().keepsHistory()
                        ? when(found, col("t." + START_AT)).otherwise(col("e." + Events.START))
                        : col("e." + Events.START),
                // Once later events change the table's row, only the state can say what it was.
                Replay.UNSTORED,
                found.and(lit(!replay.latestOnly())));
        return known.as("e")
                .join(current.as("t"), events.sameKey("e", "t").and(lacks).and(covers), "left")
                .select(Arrays.stream(known.columns())
                        .map(name ->
                                changed.getOrDefault(name, col("e." + name)).as(name))
                        .toArray(Column[]::new));
    }

    private Dataset<Row> toRemember(Dataset<Row> played) {
        Dataset<Row> unstored = played.filter(col(Replay.UNSTORED)).drop(Replay.GONE, Replay.RESULT, Replay.SINCE);
        return (replay.latestOnly() ? replay.stored(unstored) : unstored).drop(Replay.UNSTORED);
    }

    /** The rows that the replay speaks for. Versions that ended by the key's settled event are final. */
    private Dataset<Row> open(Dataset<Row> current, Dataset<Row> played) {
        return replay.cdc().keepsHistory()
                ? current.as("t")
                        .join(
                                played.filter(col(SETTLED)).as("e"),
                                events.sameKey("t", "e").and(col("t." + END_AT).leq(col("e." + SEQUENCE))),
                                "left_anti")
                : current;
    }
}
