package dev.millrace.engine.spark.lineage;

import dev.millrace.engine.spark.Scala;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.InlineCTE;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Finds the columns of a query that say nothing of the source's row: constants, and those from the clock or from chance. In
 * {@code SELECT DATE'2026-01-31' AS day ... WHERE dt = '2026-01-31'} the constant does say something, as it stands for a column.
 */
public final class AddedColumns {
    private final Set<ExprId> varying = new HashSet<>();
    private final Map<ExprId, String> constant = new HashMap<>();
    private final Set<String> filteredFor = new HashSet<>();
    private final List<Attribute> output;

    private AddedColumns(List<Attribute> output) {
        this.output = output;
    }

    public static AddedColumns of(Dataset<Row> rows) {
        LogicalPlan plan =
                new InlineCTE(true, false).apply(rows.queryExecution().analyzed());
        AddedColumns found = new AddedColumns(Scala.list(plan.output()));
        found.visit(plan);
        return found;
    }

    /** The names of all others, in lower case. */
    public Set<String> fromSource() {
        return output.stream()
                .filter(column -> !varying.contains(column.exprId()) && !constant.containsKey(column.exprId()))
                .map(AddedColumns::name)
                .collect(Collectors.toSet());
    }

    /** The expression of each constant, by its name in lower case. */
    public Map<String, String> constants() {
        Map<String, String> found = new HashMap<>();
        for (Attribute column : output) {
            String value = constant.get(column.exprId());
            if (value != null && !varying.contains(column.exprId())) {
                found.put(name(column), value);
            }
        }
        return found;
    }

    private static String name(Attribute column) {
        return column.name().toLowerCase(Locale.ROOT);
    }

    private void visit(LogicalPlan plan) {
        Scala.list(plan.children()).forEach(this::visit);
        if (plan instanceof Filter filter) {
            noteEqualities(filter.condition());
        }
        for (Expression expression : Scala.list(plan.expressions())) {
            if (expression instanceof Alias alias && varies(alias.child())) {
                varying.add(alias.exprId());
            } else if (expression instanceof Alias alias
                    && alias.child().foldable()
                    && literals(alias.child()).noneMatch(filteredFor::contains)) {
                constant.put(alias.exprId(), alias.child().toString());
            } else if (expression instanceof Alias alias
                    && alias.child() instanceof Attribute column
                    && constant.containsKey(column.exprId())) {
                constant.put(alias.exprId(), constant.get(column.exprId()));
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

    private void noteEqualities(Expression condition) {
        List<Expression> parts = Scala.list(condition.children());
        if (condition instanceof And) {
            parts.forEach(this::noteEqualities);
        } else if (condition instanceof EqualTo && !condition.foldable()) {
            parts.stream()
                    .filter(Expression::foldable)
                    .flatMap(AddedColumns::literals)
                    .forEach(filteredFor::add);
        }
    }

    private static Stream<String> literals(Expression value) {
        return Scala.list(value.collectLeaves()).stream().map(Expression::toString);
    }

    private boolean varies(Expression value) {
        return !value.deterministic()
                || value.containsPattern(TreePattern.CURRENT_LIKE())
                || value.references().toSeq().exists(column -> varying.contains(column.exprId()));
    }
}
