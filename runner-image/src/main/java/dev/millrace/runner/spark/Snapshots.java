package dev.millrace.runner.spark;

import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.optimizer.ComputeCurrentTime;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.classic.ExpressionUtils$;
import org.apache.spark.sql.execution.LogicalRDD;

/** Fixes what could differ from one evaluation to the next. */
public final class Snapshots {
    private Snapshots() {}

    /** Computes the rows once, however often they are used. If an executor that holds some is lost, the use fails. */
    public static <T> T withRows(Dataset<Row> rows, Function<Dataset<Row>, T> use) {
        Dataset<Row> fixed = rows.localCheckpoint(true);
        try {
            return use.apply(fixed);
        } finally {
            ((LogicalRDD) fixed.queryExecution().logical()).rdd().unpersist(false);
        }
    }

    /** The condition with the clock read once, so that it means the same on either side of midnight. */
    public static Column atThisMoment(Dataset<Row> rows, Column condition) {
        Filter filter = (Filter)
                ComputeCurrentTime.apply(rows.filter(condition).queryExecution().analyzed());
        return ExpressionUtils$.MODULE$.column(Trees.up(
                filter.condition(), part -> part instanceof Attribute column ? Trees.column(column.name()) : part));
    }
}
