package dev.millrace.engine.spark.lineage;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.protocol.PipelineGraph.Column;
import dev.millrace.protocol.PipelineGraph.Source;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Exists;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Intersect;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.UnionBase;

/**
 * Follows the columns of an analysed plan back to the inputs that were {@link #mark}ed in it. A column comes from those
 * that its value is computed from, and not from those that only filter, join or group rows.
 */
public final class ColumnSources {
    private static final String MARK = "__millrace_input";

    private final Map<ExprId, Set<Source>> known = new HashMap<>();
    private final Map<Long, List<Set<Source>>> clauses = new HashMap<>();
    private final BiConsumer<String, Supplier<List<Column>>> inputs;
    private final Passing passing;

    /** Gives the sources of an expression from those of its children. */
    interface Passing {
        Set<Source> through(Expression expression, List<Set<Source>> parts);
    }

    private ColumnSources(BiConsumer<String, Supplier<List<Column>>> inputs, Passing passing) {
        this.inputs = inputs;
        this.passing = passing;
    }

    public static Dataset<Row> mark(Dataset<Row> rows, String dataset) {
        return Queries.named(List.of(MARK, dataset), rows);
    }

    /** The columns of the rows. {@code inputs} is told of each marked input, and may ask for its columns in turn. */
    public static List<Column> of(Dataset<Row> rows, BiConsumer<String, Supplier<List<Column>>> inputs) {
        return of(rows, inputs, ColumnSources::computedFrom);
    }

    static List<Column> of(Dataset<Row> rows, BiConsumer<String, Supplier<List<Column>>> inputs, Passing passing) {
        return new ColumnSources(inputs, passing).columns(rows.queryExecution().analyzed());
    }

    static Set<Source> computedFrom(Expression expression, List<Set<Source>> parts) {
        return expression instanceof WindowExpression ? parts.get(0) : all(parts.stream());
    }

    /** The dataset whose mark this node is. */
    static Optional<String> input(LogicalPlan plan) {
        return plan instanceof SubqueryAlias alias
                        && alias.identifier().qualifier().contains(MARK)
                ? Optional.of(alias.alias())
                : Optional.empty();
    }

    private List<Column> columns(LogicalPlan plan) {
        visit(plan);
        return Scala.list(plan.output()).stream()
                .map(column ->
                        new Column(column.name(), column.dataType().simpleString(), null, List.copyOf(of(column))))
                .toList();
    }

    /** The sources of each of its columns. A union passes on its first branch's ids, so they are taken at once. */
    private List<Set<Source>> visit(LogicalPlan plan) {
        if (plan instanceof SubqueryAlias alias && input(alias).isPresent()) {
            inputs.accept(alias.alias(), () -> new ColumnSources(inputs, passing).columns(alias.child()));
            Scala.list(plan.output())
                    .forEach(column -> known.put(column.exprId(), Set.of(new Source(alias.alias(), column.name()))));
        } else {
            derive(plan, Scala.list(plan.children()).stream().map(this::visit).toList());
        }
        return Scala.list(plan.output()).stream().map(this::of).toList();
    }

    private void derive(LogicalPlan plan, List<List<Set<Source>>> children) {
        if (plan instanceof CTERelationDef clause) {
            clauses.put(clause.id(), children.get(0));
        } else if (plan instanceof CTERelationRef use && clauses.containsKey(use.cteId())) {
            byPosition(plan, List.of(clauses.get(use.cteId())));
        } else if (plan instanceof UnionBase || plan instanceof Intersect) {
            byPosition(plan, children);
        } else if (plan instanceof Expand expand) {
            byPosition(
                    plan,
                    Scala.list(expand.projections()).stream()
                            .map(row -> Scala.list(row).stream().map(this::of).toList())
                            .toList());
        } else {
            Set<Source> read = all(Scala.list(plan.expressions()).stream().map(this::of));
            // What a generator or a function of whole rows gives may come from anything that it is given.
            Scala.list(plan.output()).forEach(column -> known.putIfAbsent(column.exprId(), read));
        }
    }

    private void byPosition(LogicalPlan plan, List<List<Set<Source>>> branches) {
        List<Attribute> output = Scala.list(plan.output());
        for (int i = 0; i < output.size(); i++) {
            int position = i;
            known.put(output.get(i).exprId(), all(branches.stream().map(branch -> branch.get(position))));
        }
    }

    private Set<Source> of(Expression expression) {
        if (expression instanceof Attribute column) {
            return known.getOrDefault(column.exprId(), Set.of());
        } else if (expression instanceof OuterReference outer) {
            return of(outer.toAttribute());
        } else if (expression instanceof SubqueryExpression query) {
            List<Set<Source>> columns = visit(query.plan());
            return query instanceof Exists ? Set.of() : all(columns.stream());
        }
        List<Set<Source>> parts =
                Scala.list(expression.children()).stream().map(this::of).toList();
        Set<Source> sources = passing.through(expression, parts);
        if (expression instanceof Alias alias) {
            known.put(alias.exprId(), sources);
        }
        return sources;
    }

    private static Set<Source> all(Stream<Set<Source>> sets) {
        return sets.flatMap(Set::stream).collect(Collectors.toCollection(LinkedHashSet::new));
    }
}
