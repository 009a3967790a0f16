package dev.millrace.runner.spark.query;

import dev.millrace.runner.spark.Scala;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.InlineCTE;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/** Finds the columns of a query that say nothing of the source's row: those from the clock or from chance. */
public final class AddedColumns {
    private final Set<ExprId> varying = new HashSet<>();
    private final Set<ExprId> constant = new HashSet<>();

    private AddedColumns() {}

    public static Set<String> of(Dataset<Row> rows, boolean constantsToo) {
        LogicalPlan plan =
                new InlineCTE(true, false).apply(rows.queryExecution().analyzed());
        AddedColumns found = new AddedColumns();
        found.visit(plan);
        return Scala.list(plan.output()).stream()
                .filter(column -> found.varying.contains(column.exprId())
                        || (constantsToo && found.constant.contains(column.exprId())))
                .map(Attribute::name)
                .collect(Collectors.toSet());
    }

    private void visit(LogicalPlan plan) {
        Scala.list(plan.children()).forEach(this::visit);
        for (Expression expression : Scala.list(plan.expressions())) {
            if (expression instanceof Alias alias && varies(alias.child())) {
                varying.add(alias.exprId());
            } else if (expression instanceof Alias alias
                    && (alias.child().foldable()
                            || (alias.child() instanceof Attribute column && constant.contains(column.exprId())))) {
                constant.add(alias.exprId());
            }
        }
        for (int i = 0; plan instanceof Union && i < plan.output().size(); i++) {
            for (LogicalPlan branch : Scala.list(plan.children())) {
                if (varying.contains(branch.output().apply(i).exprId())) {
                    varying.add(plan.output().apply(i).exprId());
                }
            }
        }
    }

    private boolean varies(Expression value) {
        return !value.deterministic()
                || value.containsPattern(TreePattern.CURRENT_LIKE())
                || value.references().toSeq().exists(column -> varying.contains(column.exprId()));
    }
}
