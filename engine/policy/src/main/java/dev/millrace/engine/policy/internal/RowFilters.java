package dev.millrace.engine.policy.internal;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Queries;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias$;
import org.apache.spark.sql.classic.ExpressionUtils$;

/** Finds a policy's row filter in a plan, so that what it hides can be counted. Its mark is an alias, which changes no plan's work. */
public final class RowFilters {
    private static final String MARK = "__millrace_row_filter";

    private RowFilters() {}

    static LogicalPlan mark(Filter filter, String dataset) {
        return SubqueryAlias$.MODULE$.apply(Scala.seq(List.of(MARK, dataset)), filter);
    }

    /** The dataset whose filter is this node's child. */
    public static Optional<String> dataset(LogicalPlan plan) {
        return plan instanceof SubqueryAlias alias
                        && alias.identifier().qualifier().contains(MARK)
                        && alias.child() instanceof Filter
                ? Optional.of(alias.alias())
                : Optional.empty();
    }

    /** Lets through the rows that the filter does not. */
    public static Filter inverse(Filter filter) {
        return new Filter(new Not(new EqualNullSafe(filter.condition(), Literal.TrueLiteral())), filter.child());
    }

    /** What the dataset's filter has taken out of these rows, if it has one. */
    public static Optional<Dataset<Row>> hidden(Dataset<Row> rows, String dataset) {
        return find(Queries.planOf(rows), dataset).map(filter -> Queries.ofRows(rows.sparkSession(), inverse(filter)));
    }

    /**
     * The same rows, with a step before the filter that sees its verdict on each. The filter stays, and with it what Spark infers
     * from it about NULLs, which is part of the schema of a stream's state.
     *
     * @param observer makes of the filter's condition one that is always true
     */
    public static Dataset<Row> observed(Dataset<Row> rows, String dataset, UnaryOperator<Column> observer) {
        LogicalPlan plan = Queries.planOf(rows);
        return find(plan, dataset)
                .map(filter -> {
                    Dataset<Row> seen = Queries.ofRows(rows.sparkSession(), filter.child())
                            .filter(observer.apply(ExpressionUtils$.MODULE$.column(filter.condition())));
                    return Queries.ofRows(
                            rows.sparkSession(),
                            replace(plan, dataset, new Filter(filter.condition(), Queries.planOf(seen))));
                })
                .orElse(rows);
    }

    /** Only projections lie above it. */
    private static Optional<Filter> find(LogicalPlan plan, String dataset) {
        if (dataset(plan).equals(Optional.of(dataset))) {
            return Optional.of((Filter) plan.children().head());
        }
        return plan.children().size() == 1 ? find(plan.children().head(), dataset) : Optional.empty();
    }

    private static LogicalPlan replace(LogicalPlan plan, String dataset, Filter filter) {
        return dataset(plan).equals(Optional.of(dataset))
                ? mark(filter, dataset)
                : plan.mapChildren(child -> replace(child, dataset, filter));
    }
}
