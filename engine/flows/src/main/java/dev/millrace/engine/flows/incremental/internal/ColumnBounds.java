package dev.millrace.engine.flows.incremental.internal;

import static org.apache.spark.sql.functions.lit;

import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.spark.plan.RowIdentity;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/** How many rows there are, and between which values each of their columns lies. */
public final class ColumnBounds {
    private static final int PER_COLUMN = 3;

    private final List<StructField> columns;
    private final InternalRow found;

    /** Runs a job. The values stay in Spark's own form, since Java's dates do not hold them all. */
    public ColumnBounds(Dataset<Row> rows) {
        this.columns = List.of(rows.schema().fields());
        Stream<Column> bounds = columns.stream()
                .map(field -> Queries.column(field.name()))
                .flatMap(value -> Stream.of(functions.min(value), functions.max(value), functions.count(value)));
        this.found = rows.agg(functions.count(lit(1)), bounds.toArray(Column[]::new))
                .queryExecution()
                .executedPlan()
                .executeCollect()[0];
    }

    public long rows() {
        return found.getLong(0);
    }

    /** A condition by which Delta and Parquet can pass over files: true at least for each value of that column. */
    public Column covers(int column, Column value) {
        int first = 1 + column * PER_COLUMN;
        DataType type = columns.get(column).dataType();
        if (!RowIdentity.isPlain(type)) {
            return lit(true);
        }
        Column between = value.between(
                StepExpression.column(new Literal(found.get(first, type), type)),
                StepExpression.column(new Literal(found.get(first + 1, type), type)));
        return found.getLong(first + 2) == rows() ? between : between.or(value.isNull());
    }
}
