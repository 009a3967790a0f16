package dev.millrace.engine.flows.incremental.internal;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.Trees;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.ExpressionUtils$;

/**
 * An expression of an analysed query, which can be put to other rows than those it was analysed on. Such rows name each
 * column after the id that it has in the query.
 */
public final class StepExpression {
    private final Expression expression;

    StepExpression(Expression expression) {
        this.expression = expression;
    }

    static String name(NamedExpression column) {
        return "c" + column.exprId().id();
    }

    static List<String> names(LogicalPlan plan) {
        return Scala.list(plan.output()).stream().map(StepExpression::name).toList();
    }

    public Column on(Dataset<Row> rows) {
        return column(bound(List.of(rows)));
    }

    public Column on(Dataset<Row> left, Dataset<Row> right) {
        return column(bound(List.of(left, right)));
    }

    static Column column(Expression expression) {
        return ExpressionUtils$.MODULE$.column(expression);
    }

    Expression bound(List<Dataset<Row>> inputs) {
        Map<String, Attribute> columns = new HashMap<>();
        inputs.forEach(rows -> Scala.list(rows.queryExecution().analyzed().output())
                .forEach(column -> columns.put(column.name(), column)));
        return Trees.up(expression, part -> {
            if (part instanceof Attribute column) {
                return (Expression) Objects.requireNonNull(columns.get(name(column)), column::name);
            }
            return part instanceof Alias alias ? alias.child() : part;
        });
    }
}
