package dev.millrace.runner.table;

import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.spark.delta.TableVersion;
import dev.millrace.runner.spark.plan.Queries;
import dev.millrace.runner.spark.query.AddedColumns;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Keeps a flow that runs once from appending rows that an earlier range or a stream of the same source has written, and a new
 * stream from repeating such a flow. Ranges can be written in any way, so it is the rows that are compared, less the columns that
 * differ each time they are computed.
 */
public final class Overlap {
    private static final int LONGEST_ROW = 4000;

    private final TableNode table;
    private final FlowNode flow;
    private final TableVersion before;

    /** @param before the table as it was before the flow's first batch */
    public Overlap(TableNode table, FlowNode flow, TableVersion before) {
        this.table = table;
        this.flow = flow;
        this.before = before;
    }

    /** Empty if the flow can repeat nothing. Call it before the flow writes, since its own rows may well be alike. */
    public static Optional<Overlap> of(TableNode table, FlowNode flow, TargetState state) {
        Ledger ledger = state.ledger();
        boolean mayRepeat = flow.isOnce()
                ? flow.definition().isBackfill() || ledger.hasBackfills(flow.key()) || sharesSource(table, flow)
                : ledger.batch(flow.key()) < 0 && ledger.restartToken(flow.key()) == 0 && sharesSource(table, flow);
        return state.kept()
                .filter(stored -> mayRepeat && table.cdc().isEmpty() && stored.files() > 0)
                .map(stored -> new Overlap(table, flow, stored));
    }

    public long version() {
        return before.version();
    }

    /**
     * Throws if the table had one of these rows.
     *
     * @param query the plan that they were computed by
     * @param schema the table's present one
     */
    public void check(Dataset<Row> query, Dataset<Row> rows, StructType schema) {
        // From one source, a constant such as 'history' names the flow. From others it may be all that tells two days
        // apart.
        Set<String> added = AddedColumns.of(query, sharesSource(table, flow));
        StructType compared = DataTypes.createStructType(Arrays.stream(schema.fields())
                .filter(field -> Queries.field(before.schema(), field.name()).isPresent()
                        && Queries.field(rows.schema(), field.name())
                                .filter(given -> !added.contains(given.name()))
                                .isPresent())
                .map(field -> DataTypes.createStructField(field.name(), field.dataType(), true))
                .toList());
        if (compared.isEmpty()) {
            return;
        }
        Column same = Arrays.stream(compared.fields())
                .map(field -> comparable("new", field).eqNullSafe(comparable("old", field)))
                .reduce(Column::and)
                .orElseThrow();
        List<String> repeated = Alignment.to(rows, table.definition(), schema)
                .as("new")
                .join(before.rows(rows.sparkSession()).to(compared).as("old"), same, "left_semi")
                .select(functions.to_json(functions.struct("*")))
                .takeAsList(1)
                .stream()
                .map(row -> row.getString(0))
                .toList();
        if (!repeated.isEmpty()) {
            throw new ProblemException(
                    new Problem(
                            Reason.RowsWouldRepeat,
                            "The flow %s would append rows that %s already has, so nothing of its batch was written."
                                    .formatted(flow.definition().declaredKey(), table.name()),
                            "Limit it to rows that the table does not have yet. If they only look alike, select a column that tells them apart.",
                            flow.place()),
                    "One of them: " + StringUtils.abbreviate(repeated.get(0), LONGEST_ROW),
                    null);
        }
    }

    /** Whether the flow is one of a stream and a ONCE flow that read the same source. */
    private static boolean sharesSource(TableNode table, FlowNode flow) {
        return table.flows().stream()
                .anyMatch(once -> table.streamsBeside(once).stream()
                        .anyMatch(stream ->
                                stream.id().equals(flow.id()) || once.id().equals(flow.id())));
    }

    /** Maps and variants have no equality. */
    private static Column comparable(String side, StructField field) {
        Column value = Queries.column(side, field.name());
        return Queries.isOrderable(field.dataType()) ? value : value.cast(DataTypes.StringType);
    }
}
