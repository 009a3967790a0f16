package dev.millrace.engine.spark.lineage;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.FieldPaths;
import dev.millrace.engine.spark.plan.Queries;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.optimizer.InlineCTE;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SetOperation;
import org.apache.spark.sql.catalyst.plans.logical.Union;

/** What a query does with one column or nested field of a {@link ColumnSources#mark marked} input. */
public final class ColumnUse {
    private final String dataset;
    private final FieldPaths field;
    private final Map<ExprId, FieldPaths> holders = new HashMap<>();
    private final Set<String> passedOn;
    private boolean used;

    public ColumnUse(Dataset<Row> rows, String dataset, String path) {
        this.dataset = dataset;
        this.field = new FieldPaths(Set.of(path));
        LogicalPlan plan = new InlineCTE(true, false).apply(Queries.planOf(rows));
        visit(plan);
        this.passedOn = FieldPaths.all(Scala.list(plan.output()).stream()
                        .map(column -> held(column).under(column.name()))
                        .toList())
                .paths();
    }

    /** Whether a value is computed from it, or it decides about rows. */
    public boolean isUsed() {
        return used;
    }

    /** The paths at which the query's rows have it as it is. */
    public Set<String> passedOn() {
        return passedOn;
    }

    /** Where it is in each of the plan's columns. A union passes on its first branch's ids, so they are taken at once. */
    private List<FieldPaths> visit(LogicalPlan plan) {
        List<Attribute> output = Scala.list(plan.output());
        if (ColumnSources.input(plan).filter(dataset::equals).isPresent()) {
            output.forEach(column -> holders.put(column.exprId(), field.in(column.name())));
        } else {
            List<List<FieldPaths>> children =
                    Scala.list(plan.children()).stream().map(this::visit).toList();
            if (plan instanceof Union) {
                byPosition(output, children);
            } else if (plan instanceof Expand expand) {
                byPosition(
                        output,
                        Scala.list(expand.projections()).stream()
                                .map(row -> held(Scala.list(row)))
                                .toList());
            } else if (plan instanceof Distinct || plan instanceof SetOperation) {
                children.forEach(this::use);
            } else {
                List<FieldPaths> items = held(Scala.list(plan.expressions()));
                if (!(plan instanceof Project)) {
                    use(items);
                }
            }
        }
        return held(output);
    }

    private void byPosition(List<Attribute> output, List<List<FieldPaths>> branches) {
        IntStream.range(0, output.size()).forEach(i -> holders.put(output.get(i).exprId(), FieldPaths.at(i, branches)));
    }

    private void use(List<FieldPaths> values) {
        used |= !FieldPaths.all(values).isEmpty();
    }

    private List<FieldPaths> held(List<? extends Expression> expressions) {
        return expressions.stream().map(this::held).toList();
    }

    /** Where it is, unchanged, in the expression's value. */
    private FieldPaths held(Expression expression) {
        if (expression instanceof Attribute column) {
            return holders.getOrDefault(column.exprId(), FieldPaths.NONE);
        } else if (expression instanceof GetStructField part) {
            return held(part.child()).in(part.extractFieldName());
        } else if (expression instanceof Alias alias) {
            FieldPaths parts = held(alias.child());
            holders.put(alias.exprId(), parts);
            return parts;
        } else if (expression instanceof SubqueryExpression query) {
            use(visit(query.plan()));
        }
        use(held(Scala.list(expression.children())));
        return FieldPaths.NONE;
    }
}
