package dev.millrace.engine.flows.incremental;

import static org.apache.spark.sql.functions.lit;

import dev.millrace.engine.flows.incremental.internal.ColumnBounds;
import dev.millrace.engine.flows.incremental.internal.Step;
import dev.millrace.engine.flows.incremental.internal.StepExpression;
import dev.millrace.engine.spark.Materializer;
import dev.millrace.engine.spark.plan.Multisets;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** The keys of the groups or partitions that a change touches. */
final class ChangedKeys {
    private static final int MOST_BROADCAST = 200_000;

    private final Dataset<Row> keys;
    private final ColumnBounds bounds;

    /** Computes them. The rows have a column for each key, and may repeat. */
    ChangedKeys(Dataset<Row> rows, Materializer fixed) {
        Dataset<Row> distinct = fixed.of(rows.distinct());
        this.bounds = new ColumnBounds(distinct);
        this.keys = bounds.rows() <= MOST_BROADCAST ? functions.broadcast(distinct) : distinct;
    }

    static List<Column> on(Dataset<Row> rows, List<StepExpression> keys) {
        return keys.stream().map(key -> key.on(rows)).toList();
    }

    /** The values of the keys, under the names that a grouping gives them. */
    static Column[] named(Dataset<Row> rows, List<StepExpression> keys) {
        return IntStream.range(0, keys.size())
                .mapToObj(i -> keys.get(i).on(rows).as(Step.Grouping.keyName(i)))
                .toArray(Column[]::new);
    }

    boolean isEmpty() {
        return bounds.rows() == 0;
    }

    /** The rows that have one of these keys. The keys' range goes ahead as a filter, which Spark pushes into the scan. */
    Dataset<Row> within(Dataset<Row> rows, List<Column> columns) {
        Column inRange = IntStream.range(0, columns.size())
                .mapToObj(i -> bounds.covers(i, columns.get(i)))
                .reduce(lit(true), Column::and);
        return Multisets.match(rows.filter(inRange), columns, keys, "left_semi");
    }

    Dataset<Row> outside(Dataset<Row> rows, List<Column> columns) {
        return Multisets.match(rows, columns, keys, "left_anti");
    }
}
