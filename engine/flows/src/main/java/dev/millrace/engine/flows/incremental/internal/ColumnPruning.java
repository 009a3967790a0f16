package dev.millrace.engine.flows.incremental.internal;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.ExpectationMarks;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.AttributeSet$;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Window;

/**
 * Drops the columns that nothing uses, such as most of an inner {@code SELECT *}. Spark's own rule would also take them
 * from under the marks of a view's rules.
 */
final class ColumnPruning {
    private ColumnPruning() {}

    static LogicalPlan of(LogicalPlan plan) {
        return prune(plan, plan.outputSet());
    }

    /** Whether the node uses only the columns that it names, and otherwise just passes them on. */
    static boolean passesOn(LogicalPlan plan) {
        return plan instanceof Filter
                || plan instanceof Join
                || plan instanceof Generate
                || plan instanceof Sort
                || plan instanceof ResolvedHint;
    }

    private static LogicalPlan prune(LogicalPlan plan, AttributeSet wanted) {
        if (plan instanceof Project project) {
            return below(
                    new Project(only(project.projectList(), wanted), project.child()), AttributeSet$.MODULE$.empty());
        } else if (plan instanceof Aggregate all
                && !only(all.aggregateExpressions(), wanted).isEmpty()) {
            return below(
                    new Aggregate(
                            all.groupingExpressions(),
                            only(all.aggregateExpressions(), wanted),
                            all.child(),
                            all.hint()),
                    AttributeSet$.MODULE$.empty());
        } else if (ExpectationMarks.view(plan).isPresent()) {
            return plan;
        } else if (passesOn(plan) || plan instanceof Window || plan instanceof SubqueryAlias) {
            return below(plan, wanted);
        }
        return plan.mapChildren(ColumnPruning::of);
    }

    private static LogicalPlan below(LogicalPlan plan, AttributeSet wanted) {
        return plan.mapChildren(child -> prune(child, wanted.$plus$plus(plan.references())));
    }

    private static scala.collection.immutable.Seq<NamedExpression> only(
            scala.collection.immutable.Seq<NamedExpression> columns, AttributeSet wanted) {
        return Scala.seq(Scala.list(columns).stream().filter(wanted::contains).toList());
    }
}
