package dev.millrace.engine.flows.incremental.internal;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.Trees;
import dev.millrace.engine.spark.plan.RowIdentity;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.CumeDist;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.RankLike;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;

/**
 * Window functions, made to give the same rows each time.
 *
 * <p>Say rows A and B tie for {@code row_number() = 1}, the view holds A, and A is deleted. If the partition as it was
 * is now computed with B first, nothing seems to have changed, and A stays. So where the order of equal rows matters,
 * they are ordered by all their other columns.
 */
final class Windows {
    private Windows() {}

    static Step of(Window plan, Step input) {
        if (plan.partitionSpec().isEmpty() && !input.isOfGroups()) {
            throw new NotIncremental("has a window function without PARTITION BY, over rows that are not grouped");
        }
        List<NamedExpression> results = Scala.list(plan.windowExpressions());
        results.forEach(result -> Trees.up((Expression) result, Windows::check));
        return new Step.Window(
                input,
                Scala.list(plan.partitionSpec()).stream()
                        .map(key -> new StepExpression(Aggregates.checkKey(key, "partitions")))
                        .toList(),
                rows -> apply(rows, results));
    }

    private static Dataset<Row> apply(Dataset<Row> rows, List<NamedExpression> results) {
        List<Column> kept = Arrays.stream(rows.columns()).map(functions::col).toList();
        List<Column> identity = RowIdentity.of(rows.schema());
        Dataset<Row> wide = rows.select(Stream.concat(
                        kept.stream(),
                        IntStream.range(0, identity.size())
                                .mapToObj(i -> identity.get(i).as("tie" + i)))
                .toArray(Column[]::new));
        List<SortOrder> ties = Scala.list(wide.queryExecution().analyzed().output()).stream()
                .skip(kept.size())
                .map(tie ->
                        new SortOrder((Expression) tie, Ascending$.MODULE$, NullsFirst$.MODULE$, Scala.seq(List.of())))
                .toList();
        Stream<Column> computed = results.stream()
                .map(result -> StepExpression.column(Trees.up(
                                new StepExpression((Expression) result).bound(List.of(wide)),
                                part -> breakTies(part, ties)))
                        .as(StepExpression.name(result)));
        return wide.select(Stream.concat(kept.stream(), computed).toArray(Column[]::new));
    }

    private static Expression breakTies(Expression part, List<SortOrder> ties) {
        if (!(part instanceof WindowExpression window) || !dependsOnOrder(window)) {
            return part;
        }
        WindowSpecDefinition spec = window.windowSpec();
        List<SortOrder> order = Stream.concat(Scala.list(spec.orderSpec()).stream(), ties.stream())
                .toList();
        return new WindowExpression(
                window.windowFunction(),
                new WindowSpecDefinition(spec.partitionSpec(), Scala.seq(order), spec.frameSpecification()));
    }

    /** In a RANGE frame, to break ties is to change the frame. That is harmless only for its first row. */
    private static Expression check(Expression part) {
        if (part instanceof WindowExpression window
                && dependsOnOrder(window)
                && !isByRows(window)
                && !isWhole(window)) {
            boolean takesFirstRow = function(window) instanceof First first
                    && !first.ignoreNulls()
                    && frame(window).lower().equals(UnboundedPreceding$.MODULE$)
                    && frame(window).upper().equals(CurrentRow$.MODULE$);
            if (!takesFirstRow) {
                throw new NotIncremental(
                        "has %s over a RANGE frame, where the order of equal rows changes the result (a ROWS frame would do)"
                                .formatted(function(window).prettyName()));
            }
        }
        return part;
    }

    private static boolean dependsOnOrder(WindowExpression window) {
        Expression function = function(window);
        if (function instanceof RankLike || function instanceof CumeDist) {
            return false;
        }
        return !ignoresOrder(function) || (isByRows(window) && !isWhole(window));
    }

    private static boolean ignoresOrder(Expression function) {
        if (function instanceof Sum || function instanceof Average) {
            DataType type = function.children().head().dataType();
            return type instanceof DecimalType || type instanceof IntegralType;
        }
        return function instanceof Count || function instanceof Min || function instanceof Max;
    }

    private static Expression function(WindowExpression window) {
        Expression function = window.windowFunction() instanceof AggregateExpression call
                ? call.aggregateFunction()
                : window.windowFunction();
        return function instanceof RuntimeReplaceable other ? other.replacement() : function;
    }

    private static boolean isByRows(WindowExpression window) {
        return frame(window).frameType().equals(RowFrame$.MODULE$);
    }

    private static boolean isWhole(WindowExpression window) {
        return frame(window).isUnbounded();
    }

    private static SpecifiedWindowFrame frame(WindowExpression window) {
        return (SpecifiedWindowFrame) window.windowSpec().frameSpecification();
    }
}
