package dev.millrace.engine.planning.internal;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.FieldPaths;
import dev.millrace.engine.spark.plan.Queries;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Explode;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.optimizer.InlineCTE;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.Deduplicate;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.StructType;

/**
 * The columns in a stream's plan that are NULL for every row so far, since they come from what its sources have gained.
 *
 * <p>Say a source gains a color. Then {@code upper(color) AS shade} is such a column, and {@code coalesce(color, 'red')} is not.
 */
public final class GainedColumns {
    private final LogicalPlan plan;
    private final boolean certain;

    /** The parts of each column that may have had a value. */
    private final Map<ExprId, FieldPaths> filled = new HashMap<>();

    private final Map<ExprId, FieldPaths> filledInSources = new HashMap<>();
    private final Set<String> keys = new HashSet<>();

    /** @param earlier for each of the {@link #sources}, the fields that it had. If that is not known, any may be new. */
    public GainedColumns(Dataset<Row> stream, Optional<List<FieldPaths>> earlier) {
        this.plan = inlined(stream);
        this.certain = earlier.isPresent();
        List<LogicalPlan> leaves = leaves(plan);
        for (int i = 0; i < leaves.size(); i++) {
            int position = i;
            FieldPaths had = earlier.map(all -> all.size() == leaves.size() ? all.get(position) : FieldPaths.WHOLE)
                    .orElse(FieldPaths.NONE);
            Scala.list(leaves.get(i).output())
                    .forEach(column -> filledInSources.put(column.exprId(), had.in(column.name())));
        }
    }

    /** The columns of each source that the query streams. */
    public static List<StructType> sources(Dataset<Row> rows) {
        return leaves(inlined(rows)).stream().map(LogicalPlan::schema).toList();
    }

    private static LogicalPlan inlined(Dataset<Row> rows) {
        return new InlineCTE(false, false).apply(Queries.planOf(rows));
    }

    private static List<LogicalPlan> leaves(LogicalPlan plan) {
        return Scala.list(plan.collectLeaves()).stream()
                .filter(leaf -> leaf.isStreaming() && !(leaf instanceof CTERelationRef))
                .toList();
    }

    /** The names, in lower case, of those by which duplicates are dropped. */
    public Set<String> keys() {
        trace(plan);
        return Set.copyOf(keys);
    }

    LogicalPlan plan() {
        return plan;
    }

    /** Tells them among the columns of what the optimizer has made of the {@link #plan}. */
    Predicate<Attribute> in(LogicalPlan optimized) {
        trace(optimized);
        return column -> of(column).isEmpty();
    }

    private void trace(LogicalPlan whole) {
        filled.clear();
        filled.putAll(filledInSources);
        visit(whole);
    }

    /** A union passes on its first branch's ids, so the columns of each branch are taken at once. */
    private List<FieldPaths> visit(LogicalPlan node) {
        List<List<FieldPaths>> children =
                Scala.list(node.children()).stream().map(this::visit).toList();
        List<Attribute> output = Scala.list(node.output());
        for (Expression item : Scala.list(node.expressions())) {
            if (item instanceof Alias alias) {
                filled.put(alias.exprId(), of(alias.child()));
            }
        }
        if (node instanceof Union) {
            IntStream.range(0, output.size())
                    .forEach(i -> filled.put(output.get(i).exprId(), FieldPaths.at(i, children)));
        } else if (node instanceof Generate generate
                && generate.generator() instanceof Explode explode
                && explode.child().dataType() instanceof ArrayType) {
            filled.put(
                    generate.generatorOutput().head().exprId(),
                    of(explode.child()).in("element"));
        } else if (node instanceof Distinct || node instanceof Deduplicate) {
            output.stream()
                    .filter(column -> of(column).isEmpty())
                    .forEach(column -> keys.add(column.name().toLowerCase(Locale.ROOT)));
        }
        return output.stream().map(this::of).toList();
    }

    private FieldPaths of(Expression expression) {
        if (expression instanceof Attribute column) {
            return filled.getOrDefault(column.exprId(), FieldPaths.WHOLE);
        } else if (expression instanceof GetStructField part) {
            return of(part.child()).in(part.extractFieldName());
        }
        boolean isNull = expression instanceof Literal literal
                ? literal.value() == null
                : certain
                        && expression.nullIntolerant()
                        && expression.children().exists(argument -> of(argument).isEmpty());
        return isNull ? FieldPaths.NONE : FieldPaths.WHOLE;
    }
}
