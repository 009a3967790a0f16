package dev.millrace.engine.table.cdc;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;

import dev.millrace.api.ExpectationSpec;
import dev.millrace.connector.api.Source;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.model.CdcDefinition;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.table.cdc.internal.FeedColumns;
import dev.millrace.engine.table.cdc.internal.PreImages;
import dev.millrace.engine.table.cdc.internal.RescuedInputs;
import dev.millrace.engine.table.quality.ExpectationEvaluator;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** Which of a query's rows are change events. It works on the whole query, which may leave out the columns that tell. */
public final class EventFilter {
    private static final String RESCUED = "__millrace_rescued";

    /** The latest plan of each flow, by the name of its table. */
    private final Map<String, Map<String, Dataset<Row>>> writers = new ConcurrentHashMap<>();

    /** The rows that the table's rules are to see. Those of a flow that applies no changes stay as they are. */
    public Dataset<Row> of(TableNode table, FlowNode flow, Dataset<Row> given) {
        writers.computeIfAbsent(table.name().dotted(), name -> new ConcurrentHashMap<>())
                .put(flow.key(), given);
        CdcDefinition cdc = flow.definition().cdc();
        if (cdc == null) {
            return given;
        }
        ChangeFeed checked = new ChangeFeed(cdc, given);
        checked.checkNames();
        Dataset<Row> rows = cdc.snapshots() ? given : withCommit(PreImages.without(given, cdc.deleteWhen()));
        Stream<Column> expressions = cdc.expressions().stream()
                .filter(sql -> !cdc.snapshots() || !sql.equals(cdc.sequence()))
                .map(Queries::expression);
        List<Column> deciding = Stream.concat(cdc.keys().stream().map(Queries::column), expressions)
                .toList();
        Dataset<Row> whole = RescuedInputs.mark(rows, rescuedColumns(flow), this::writersOf, deciding, RESCUED)
                .map(marked -> refusingRescued(table, cdc, marked))
                .orElse(rows);
        Snippet where = cdc.where();
        // A delete often has nothing but its key, and must not be lost for that.
        return where == null
                ? whole
                : whole.filter(functions.coalesce(
                        Queries.expression(where), checked.kind().notEqual(EventColumns.UPSERT)));
    }

    private Collection<Dataset<Row>> writersOf(String table) {
        return writers.getOrDefault(table, Map.of()).values();
    }

    private static Dataset<Row> withCommit(Dataset<Row> rows) {
        String name = FeedColumns.COMMIT_VERSION.column();
        return Queries.field(rows.schema(), name).isPresent()
                ? rows
                : FeedColumns.COMMIT_VERSION.restore(rows, name).orElse(rows);
    }

    /** An event that WHERE or a rule sets aside is no reason to stop, which makes those the ways out. */
    private static Dataset<Row> refusingRescued(TableNode table, CdcDefinition cdc, Dataset<Row> marked) {
        Snippet where = cdc.where();
        Column wanted =
                where == null ? lit(true) : not(Queries.expression(where).eqNullSafe(false));
        Column passes = table.rules().stream()
                .filter(rule -> rule.action() != ExpectationSpec.Action.Warn)
                .map(rule -> ExpectationEvaluator.condition(marked, rule))
                .reduce(lit(true), Column::and);
        Column refused = col(RESCUED).isNotNull().and(wanted).and(passes);
        Problem problem = new Problem(
                Reason.InvalidEvent,
                "A change event's key or sequence, or a value in one of the flow's conditions, does not fit its"
                        + " column and was rescued. It would count as NULL, so nothing of its batch was applied.",
                "Give the column a type that holds the value, with schemaHints or schema; or drop or quarantine such"
                        + " events with an expectation on the table.",
                cdc.keysPlace());
        return marked.withColumn(
                        ExpectationEvaluator.VERDICT,
                        when(refused, EventColumns.refuse(problem, col(RESCUED), DataTypes.BooleanType))
                                .otherwise(true))
                .filter(col(ExpectationEvaluator.VERDICT))
                .drop(ExpectationEvaluator.VERDICT, RESCUED);
    }

    private static Set<String> rescuedColumns(FlowNode flow) {
        Stream<String> named = flow.query().sources().stream().flatMap(source -> source.rescuedColumn().stream());
        return Stream.concat(Stream.of(Source.RESCUED_DATA), named).collect(Collectors.toSet());
    }
}
