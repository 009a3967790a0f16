package dev.millrace.engine.spark.plan;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;

/** Marks where a view's rules begin and end in a plan. The marks are aliases, which Spark drops before it optimizes. */
public final class ExpectationMarks {
    private static final String INPUT = "__millrace_unjudged";
    private static final String OUTPUT = "__millrace_judged";

    private ExpectationMarks() {}

    public static Dataset<Row> around(String view, Dataset<Row> rows, UnaryOperator<Dataset<Row>> rules) {
        return Queries.named(List.of(OUTPUT, view), rules.apply(Queries.named(List.of(INPUT), rows)));
    }

    /** The view whose rules end at this node. */
    public static Optional<String> view(LogicalPlan plan) {
        return plan instanceof SubqueryAlias alias
                        && alias.identifier().qualifier().contains(OUTPUT)
                ? Optional.of(alias.alias())
                : Optional.empty();
    }

    /** The rows that those rules are given. */
    public static LogicalPlan input(LogicalPlan plan) {
        return plan instanceof SubqueryAlias alias && alias.alias().equals(INPUT)
                ? alias.child()
                : input(plan.children().head());
    }
}
