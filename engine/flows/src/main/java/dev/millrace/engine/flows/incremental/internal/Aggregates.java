package dev.millrace.engine.flows.incremental.internal;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.Trees;
import dev.millrace.engine.spark.plan.Queries;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.SchemaUtils;
import scala.Option;

/** Splits a GROUP BY into the parts that are kept for each group, and the columns that are made of them. */
final class Aggregates {
    private static final String SESSION_WINDOW = "spark.sessionWindow";

    private final List<Expression> keys;
    private final List<PartialAggregate> parts = new ArrayList<>();
    private final Map<List<Object>, Attribute> known = new HashMap<>();
    private final List<Attribute> stored = new ArrayList<>();

    private Aggregates(Aggregate plan) {
        this.keys = Scala.list(plan.groupingExpressions()).stream()
                .map(key -> key instanceof Alias alias ? alias.child() : key)
                .toList();
    }

    static Step of(Aggregate plan, Step input, int number) {
        Aggregates split = new Aggregates(plan);
        split.keys.forEach(key -> split.keep(checkKey(key, "groups")));
        split.count(List.of(), Optional.empty());
        Map<String, StepExpression> results = new LinkedHashMap<>();
        Scala.list(plan.aggregateExpressions())
                .forEach(column -> results.put(
                        StepExpression.name(column), new StepExpression(split.finish((Expression) column))));
        Map<String, String> names = new HashMap<>();
        StructType schema = new StructType();
        for (int i = 0, keys = split.keys.size(); i < split.stored.size(); i++) {
            String name = i < keys ? Step.Grouping.keyName(i) : Step.Grouping.partName(i - keys);
            names.put(name, StepExpression.name(split.stored.get(i)));
            schema = schema.add(name, ((Expression) split.stored.get(i)).dataType());
        }
        return new Step.RowWise(
                new Step.Grouping(
                        input,
                        number,
                        split.keys.stream().map(StepExpression::new).toList(),
                        split.parts,
                        schema),
                rows -> RowSteps.select(rows.withColumnsRenamed(names), results));
    }

    /** Refuses a key by which rows cannot be looked up again, or whose value depends on which row came first. */
    static Expression checkKey(Expression key, String verb) {
        if (key instanceof Attribute column && column.metadata().contains(SESSION_WINDOW)) {
            throw new NotIncremental(verb + " by a session window");
        } else if (!Queries.isOrderable(key.dataType()) || SchemaUtils.hasNonUTF8BinaryCollation(key.dataType())) {
            throw new NotIncremental(
                    verb + " by a value of the type " + key.dataType().sql());
        }
        return key;
    }

    private Expression finish(Expression result) {
        if (result instanceof AggregateExpression aggregate) {
            return aggregate(aggregate);
        }
        return IntStream.range(0, keys.size())
                .filter(i -> !result.foldable() && keys.get(i).semanticEquals(result))
                .mapToObj(i -> (Expression) stored.get(i))
                .findFirst()
                .orElseGet(() -> result.mapChildren(this::finish));
    }

    private Expression aggregate(AggregateExpression call) {
        Expression function = call.aggregateFunction() instanceof RuntimeReplaceable other
                ? other.replacement()
                : call.aggregateFunction();
        Optional<Expression> filter = Scala.optional(call.filter());
        if (function instanceof Min min && isPlain(min.child())) {
            return part(PartialAggregate.Kind.MIN, onlyIf(filter, min.child()), min.dataType());
        } else if (function instanceof Max max && isPlain(max.child())) {
            return part(PartialAggregate.Kind.MAX, onlyIf(filter, max.child()), max.dataType());
        } else if (call.isDistinct()) {
            return part(PartialAggregate.Kind.OPAQUE, call, call.dataType());
        } else if (function instanceof Count count) {
            return count(Scala.list(count.children()), filter);
        } else if (function instanceof Sum sum
                && adds(sum.child(), sum.evalContext().evalMode())) {

            return unlessEmpty(
                    count(List.of(sum.child()), filter),
                    part(kindOfSum(sum.child()), onlyIf(filter, sum.child()), sum.dataType()));
        } else if (function instanceof Average average && adds(average.child(), average.evalMode())) {
            return average(average, filter);
        }
        return part(PartialAggregate.Kind.OPAQUE, call, call.dataType());
    }

    /** Spark's own last step, on our sum and count. Its sum of BIGINTs is a DOUBLE, and so must ours be. */
    private Expression average(Average average, Optional<Expression> filter) {
        Expression value = average.child();
        Expression count = count(List.of(value), filter);
        Expression sum;
        if (value.dataType() instanceof DecimalType) {
            sum = part(kindOfSum(value), onlyIf(filter, value), average.sumDataType());
        } else if (value.dataType() instanceof IntegralType && !value.dataType().equals(DataTypes.LongType)) {
            sum = toDouble(part(PartialAggregate.Kind.EXACT_SUM, onlyIf(filter, value), DataTypes.LongType));
        } else {
            sum = part(PartialAggregate.Kind.ROUNDED_SUM, onlyIf(filter, toDouble(value)), DataTypes.DoubleType);
        }
        return unlessEmpty(
                count,
                Trees.up(
                        average.evaluateExpression(),
                        part -> part.equals(average.sum()) ? sum : part.equals(average.count()) ? count : part));
    }

    private Expression count(List<Expression> values, Optional<Expression> filter) {
        Expression counts = Stream.concat(
                        filter.stream(),
                        values.stream()
                                .filter(value -> !(value instanceof Literal) || value.nullable())
                                .map(IsNotNull::new))
                .reduce(And::new)
                .<Expression>map(condition -> new If(condition, number(1), number(0)))
                .orElse(number(1));
        return new Coalesce(
                Scala.seq(List.of(part(PartialAggregate.Kind.EXACT_SUM, counts, DataTypes.LongType), number(0))));
    }

    private Expression part(PartialAggregate.Kind kind, Expression expression, DataType type) {
        return (Expression) known.computeIfAbsent(List.of(kind, expression.canonicalized()), key -> {
            parts.add(new PartialAggregate(kind, new StepExpression(expression)));
            return keep(Literal.create(null, type));
        });
    }

    private Attribute keep(Expression value) {
        if (!new ParquetFileFormat().supportDataType(value.dataType())) {
            throw new NotIncremental(
                    "aggregates to a value of the type " + value.dataType().sql());
        }
        stored.add(RowSteps.newColumn("part", value.dataType()));
        return stored.get(stored.size() - 1);
    }

    /** Spark rounds a longer decimal when it negates it, so that one cannot be subtracted either. */
    private static PartialAggregate.Kind kindOfSum(Expression value) {
        boolean exact = value.dataType() instanceof IntegralType
                || (value.dataType() instanceof DecimalType decimal
                        && decimal.precision() <= MathContext.DECIMAL128.getPrecision());
        return exact ? PartialAggregate.Kind.EXACT_SUM : PartialAggregate.Kind.ROUNDED_SUM;
    }

    /** A sum that turns into NULL when it overflows cannot be added to. */
    private static boolean adds(Expression value, Object mode) {
        return value.dataType() instanceof DecimalType
                ? mode.equals(EvalMode.ANSI())
                : value.dataType() instanceof org.apache.spark.sql.types.NumericType && !mode.equals(EvalMode.TRY());
    }

    private static boolean isPlain(Expression value) {
        return !SchemaUtils.hasNonUTF8BinaryCollation(value.dataType());
    }

    private static Expression onlyIf(Optional<Expression> condition, Expression value) {
        return condition
                .<Expression>map(test -> new If(test, value, Literal.create(null, value.dataType())))
                .orElse(value);
    }

    private static Expression unlessEmpty(Expression count, Expression value) {
        return onlyIf(Optional.of(new GreaterThan(count, number(0))), value);
    }

    private static Expression toDouble(Expression value) {
        return new Cast(value, DataTypes.DoubleType, Option.empty());
    }

    private static Expression number(long value) {
        return Literal.create(value, DataTypes.LongType);
    }
}
