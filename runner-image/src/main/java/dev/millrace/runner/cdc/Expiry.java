package dev.millrace.runner.cdc;

import static dev.millrace.runner.cdc.Events.ROW;
import static dev.millrace.runner.cdc.Events.SEQUENCE;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.definition.DatasetDefinition;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.spark.delta.DeltaCommit;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;

/**
 * Forgets events that arrived longer ago than the table's window. A key's last such event is settled and takes the
 * place of all before it, so the key's rows stay as they are and no earlier event can change them.
 */
public final class Expiry {
    public static final String WINDOW = "pipelines.cdc.tombstoneGCThresholdInSeconds";

    private static final String LAST_RUN = "millrace-cdc-expired";

    private Expiry() {}

    public static Duration window(DatasetDefinition table) {
        String seconds = table.shape().properties().getOrDefault(WINDOW, "172800");
        if (!seconds.matches("\\d{1,11}")) {
            throw new ProblemException(
                    Reason.InvalidOption, WINDOW + " cannot be '" + seconds + "'.", "Write a whole number of seconds.");
        }
        return Duration.ofSeconds(Long.parseLong(seconds));
    }

    /** Rewrites the state into the commit, at most once in each window. */
    public static void run(TableNode table, DeltaCommit state, Instant now) {
        Instant cutoff = now.minus(window(table.definition()));
        Long last = state.base().orElseThrow().marks().get(LAST_RUN);
        if (last != null && last > cutoff.toEpochMilli()) {
            return;
        }
        state.mark(LAST_RUN, now.toEpochMilli());
        // The first run only starts the clock, unless events may have expired already.
        if (last != null || state.base().orElseThrow().created().isBefore(cutoff)) {
            state.removeAll();
            state.write(fold(Changes.replayOf(table), state.rows(), cutoff));
        }
    }

    static Dataset<Row> fold(Replay replay, Dataset<Row> state, Instant cutoff) {
        Dataset<Row> played = replay.play(
                replay.stored(state).filter(Events.isKeyed()),
                state.filter(col(Events.KIND).equalTo(Events.TRUNCATE)));
        Column expired = col(Events.ARRIVED).leq(lit(cutoff));
        Column settles = col(SEQUENCE).eqNullSafe(col("horizon"));
        Column settlesLast = settles.and(col("last"));
        Dataset<Row> keyed = played.withColumns(Map.of(
                        "horizon",
                                functions
                                        .max(when(expired, col(SEQUENCE)))
                                        .over(Window.partitionBy(replay.events().keyColumns())),
                        "last",
                                functions
                                        .lead(col(SEQUENCE), 1)
                                        .over(replay.inOrder())
                                        .isNull()))
                .filter(col("horizon").isNull().or(col(SEQUENCE).geq(col("horizon"))))
                // A deleted key of type 2 keeps its place, since its history is still in the table.
                .filter(functions.not(
                        settlesLast.and(col(Replay.GONE)).and(lit(!replay.cdc().keepsHistory()))))
                .withColumns(Map.of(
                        Events.SETTLED,
                        col(Events.SETTLED).or(settles),
                        Events.START,
                        when(settles, col(Replay.SINCE)).otherwise(col(Events.START)),
                        ROW,
                        when(
                                functions.not(settlesLast),
                                when(settles, col(Replay.RESULT)).otherwise(col(ROW)))));
        Dataset<Row> others = state.filter(functions.not(Events.isKeyed()))
                .withColumn(
                        "rank",
                        functions
                                .row_number()
                                .over(Window.partitionBy(Events.KIND)
                                        .orderBy(col(SEQUENCE).desc())))
                .filter("rank = 1");
        Column[] stored = Arrays.stream(state.columns()).map(functions::col).toArray(Column[]::new);
        return keyed.select(stored).union(others.select(stored));
    }
}
