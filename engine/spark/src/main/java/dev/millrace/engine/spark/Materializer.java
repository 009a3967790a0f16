package dev.millrace.engine.spark;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CommonExpressionDef;
import org.apache.spark.sql.catalyst.expressions.CommonExpressionRef;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.With;
import org.apache.spark.sql.catalyst.optimizer.ComputeCurrentTime;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.classic.ExpressionUtils$;
import org.apache.spark.sql.execution.LogicalRDD;

/** Fixes what could differ from one evaluation to the next. Closing it frees the rows that it holds. */
public final class Materializer implements AutoCloseable {
    private final List<Dataset<Row>> held = new ArrayList<>();

    /** Computes the rows once, however often they are used. If an executor that holds some is lost, the use fails. */
    public Dataset<Row> of(Dataset<Row> rows) {
        Dataset<Row> fixed = rows.localCheckpoint(true);
        held.add(fixed);
        return fixed;
    }

    @Override
    public void close() {
        held.forEach(
                rows -> ((LogicalRDD) rows.queryExecution().logical()).rdd().unpersist(false));
    }

    /** The condition with the clock read once, so that it means the same on either side of midnight. */
    public static Column withFixedClock(Dataset<Row> rows, Column condition) {
        Filter filter = (Filter)
                ComputeCurrentTime.apply(rows.filter(condition).queryExecution().analyzed());
        return ExpressionUtils$.MODULE$.column(Trees.up(
                Trees.up(filter.condition(), Materializer::inlined),
                part -> part instanceof Attribute column ? Trees.column(column.name()) : part));
    }

    /** BETWEEN and NULLIF share an argument through a With, which cannot hold a column that is yet to be resolved. */
    private static Expression inlined(Expression part) {
        if (!(part instanceof With with)) {
            return part;
        }
        return Trees.up(
                with.child(),
                use -> Scala.list(with.defs()).stream()
                        .filter(shared -> use instanceof CommonExpressionRef ref
                                && ref.id().equals(shared.id()))
                        .map(CommonExpressionDef::child)
                        .findFirst()
                        .orElse(use));
    }
}
