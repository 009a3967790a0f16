package dev.millrace.engine.execution.repair;

import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.language.sql.DmlStatement;
import dev.millrace.engine.planning.FlowFolders;
import dev.millrace.engine.planning.internal.GroupColumns;
import dev.millrace.engine.planning.internal.OperatorState;
import dev.millrace.engine.planning.internal.StateMigration;
import dev.millrace.engine.planning.internal.StreamShape;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.table.Ledger;
import dev.millrace.engine.table.UpdateStorage;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/**
 * Keeps a stream's state from undoing a statement on its table. A DELETE takes the groups that it names out of an aggregate's
 * state, open windows included, so that later rows of such a key begin a new group. What cannot be done so is refused.
 *
 * @param query the flow's rows, if it could be planned
 */
public record StateErasure(
        SparkSession spark,
        UpdateStorage storage,
        Ledger ledger,
        FlowNode flow,
        Optional<Dataset<Row>> query,
        DmlStatement dml) {
    /** Throws if the state would bring back what the statement changes. Otherwise it gives the work that prevents that. */
    public Runnable plan() {
        Path checkpoint = new FlowFolders(storage, ledger.generation()).checkpoint(flow.key());
        query.ifPresent(rows -> new StateMigration(rows, checkpoint, storage.fence()).finish());
        long finished = storage.files().list(new Path(checkpoint, "commits")).stream()
                .mapToLong(file -> NumberUtils.toLong(file.getName(), -1))
                .max()
                .orElse(-1);
        long written = ledger.batch(flow.key());
        List<OperatorState> operators = Math.max(finished, written) < 0
                ? List.of()
                : OperatorState.emitting(spark, storage.files(), checkpoint, Math.max(finished, written));
        if (operators.isEmpty()) {
            return () -> {};
        }
        OperatorState state = operators.get(0);
        if (operators.stream().anyMatch(OperatorState::isJoin)) {
            throw refusal("keeps the rows of a join of streams, and may join them again", orReset());
        } else if (operators.size() > 1 || !state.isAggregate() || !state.isReadable()) {
            throw refusal("keeps state from which no single group can be taken out", orReset());
        } else if (written > finished) {
            throw refusal(
                    "was stopped before it had noted its last batch, and will compute that again",
                    "Run an update without statements first. Or ");
        }
        List<ByteBuffer> keys = state.keys();
        Set<ByteBuffer> named = keys.isEmpty() ? Set.of() : named(groups(state, keys));
        if (dml.deletes()) {
            return () -> state.remove(named, storage.fence());
        } else if (!named.isEmpty()) {
            throw refusal(
                    "still aggregates some of these rows, and would write them again as they were",
                    "Delete them instead, or update only windows that have closed. Or ");
        }
        return () -> {};
    }

    private Dataset<Row> groups(OperatorState state, List<ByteBuffer> keys) {
        Dataset<Row> rows = query.orElseThrow(() -> refusal(
                "keeps groups, and cannot run as it is declared", "Mend that in an update without statements. Or "));
        return GroupColumns.of(rows, state.keyType(), keys)
                .orElseThrow(() -> refusal("keeps groups that cannot be traced to the table's rows", orReset()));
    }

    private Set<ByteBuffer> named(Dataset<Row> groups) {
        return (dml.suits(groups) ? dml.matching(groups) : byTheirRows(groups))
                .select(GroupColumns.KEY).collectAsList().stream()
                        .map(row -> ByteBuffer.wrap(row.<byte[]>getAs(0)))
                        .collect(Collectors.toSet());
    }

    /** For a condition on aggregated values. Only a table that has a row for each group tells which it means. */
    private Dataset<Row> byTheirRows(Dataset<Row> groups) {
        Dataset<Row> shown = groups.drop(GroupColumns.KEY);
        Dataset<Row> table =
                spark.read().format("delta").load(storage.locate(flow.target()).toString());
        Column same = Arrays.stream(shown.columns())
                .map(name -> Queries.column("g", name).eqNullSafe(Queries.column("t", name)))
                .reduce(functions.lit(true), Column::and);
        Dataset<Row> others = table.as(dml.alias())
                .filter(functions.not(Queries.expression(dml.condition()).eqNullSafe(true)));
        Dataset<Row> found = groups.as("g").join(dml.matching(table).as("t"), same, "left_semi");
        if (!isComplete()
                || found.count() != found.drop(GroupColumns.KEY).distinct().count()
                || !found.as("g").join(others.as("t"), same, "left_semi").isEmpty()) {
            throw refusal(
                    "keeps groups, and the condition does not tell which of them it means",
                    shown.columns().length == 0
                            ? orReset()
                            : "Name the rows by %s alone. Or ".formatted(String.join(", ", shown.columns())));
        }
        return found;
    }

    private boolean isComplete() {
        return query.filter(rows -> StreamShape.of(rows, flow.query().text()).complete())
                .isPresent();
    }

    private String orReset() {
        return isComplete()
                ? "To do it, "
                : "Add --reset-checkpoint %s=latest, which gives up the state and all that the flow has not read yet. Or "
                        .formatted(flow.key());
    }

    private ProblemException refusal(String why, String otherWays) {
        return new ProblemException(new Problem(
                Reason.InvalidQuery,
                "The statement would not last: the flow %s of %s %s."
                        .formatted(flow.key(), flow.target().name(), why),
                otherWays + "change the rows in its sources, and refresh "
                        + flow.target().name() + " fully.",
                dml.condition().source()));
    }
}
