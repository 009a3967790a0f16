package dev.millrace.engine.flows.incremental.internal;

import static org.apache.spark.sql.functions.col;

import dev.millrace.engine.flows.incremental.internal.Step.Join.Kind;
import dev.millrace.engine.policy.internal.RowFilters;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.delta.SourceTable;
import dev.millrace.engine.spark.plan.ExpectationMarks;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.table.quality.ExpectationEvaluator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.plans.logical.Window;

/** Reads an analysed plan as {@link Step}s. Throws {@link NotIncremental} at the first node that is none. */
final class StepReader {
    private final SparkSession spark;
    private final Function<LogicalPlan, Optional<SourceTable>> sources;
    private final Set<ExprId> needed;
    private int groupings;
    private int keyedAbove;

    private StepReader(SparkSession spark, Function<LogicalPlan, Optional<SourceTable>> sources, Set<ExprId> needed) {
        this.spark = spark;
        this.sources = sources;
        this.needed = needed;
    }

    /** @param needed the columns of the sources that the plan uses */
    static Step of(
            SparkSession spark,
            LogicalPlan plan,
            Function<LogicalPlan, Optional<SourceTable>> sources,
            Set<ExprId> needed) {
        Map<String, StepExpression> result = new LinkedHashMap<>();
        Scala.list(plan.output()).forEach(column -> result.put(column.name(), new StepExpression((Expression) column)));
        return select(new StepReader(spark, sources, needed).read(plan), result);
    }

    private Step read(LogicalPlan plan) {
        if (plan.expressions()
                .exists(part -> part instanceof Alias alias && alias.name().equals(ExpectationEvaluator.VERDICT))) {
            throw new NotIncremental("gives the rows that a view quarantines");
        }
        refuseSubqueries(plan);
        Optional<String> view = ExpectationMarks.view(plan);
        if (view.isPresent()) {
            LogicalPlan input = ExpectationMarks.input(plan);
            return new Step.Expectations(
                    renamed(input, plan), view.get(), List.of(plan.schema().fieldNames()));
        } else if (plan.children().isEmpty()) {
            return leaf(plan);
        } else if (plan instanceof Join join) {
            return join(join);
        } else if (plan instanceof Union union) {
            return new Step.Union(Scala.list(union.children()).stream()
                    .map(child -> renamed(child, union))
                    .toList());
        } else if (plan instanceof Aggregate aggregate) {
            return Aggregates.of(aggregate, belowKeyed(aggregate.child()), groupings++);
        } else if (plan instanceof Window window) {
            return Windows.of(window, belowKeyed(window.child()));
        }
        return plan instanceof GlobalLimit limit && limit.child() instanceof LocalLimit below
                ? top(below.child(), (Integer) limit.limitExpr().eval(null))
                : rowWise(plan);
    }

    /** The first groups in some order. Their other columns break ties, as in a window. */
    private Step top(LogicalPlan plan, int count) {
        refuseSubqueries(plan);
        if (plan instanceof Project project) {
            return select(top(project.child(), count), RowSteps.renaming(Scala.list(project.projectList()), project));
        } else if (plan instanceof Sort sort && sort.global()) {
            Step input = read(sort.child());
            if (input.isOfGroups()) {
                return new Step.Window(
                        input, List.of(), rows -> RowSteps.sorted(rows, sort).limit(count));
            }
        }
        throw new NotIncremental("has a LIMIT that does not follow a GROUP BY and an ORDER BY");
    }

    private Step rowWise(LogicalPlan plan) {
        LogicalPlan child = plan.children().head();
        Optional<String> guarded = RowFilters.dataset(plan);
        if (guarded.isPresent() && read(child) instanceof Step.RowWise filter) {
            LogicalPlan inverse = RowFilters.inverse((Filter) child);
            return new Step.RowWise(
                    filter.input(),
                    filter.work(),
                    Optional.of(new Step.Hidden(guarded.get(), rows -> RowSteps.under(inverse, rows))));
        } else if (plan instanceof SubqueryAlias || plan instanceof View || (plan instanceof Sort && keyedAbove == 0)) {
            return read(child);
        } else if (plan instanceof Project project) {
            return select(read(child), RowSteps.renaming(Scala.list(project.projectList()), project));
        } else if (plan instanceof Generate generate) {
            return new Step.RowWise(read(child), rows -> RowSteps.generate(rows, generate));
        } else if (plan instanceof Expand expand) {
            return new Step.RowWise(read(child), rows -> RowSteps.expand(rows, expand));
        } else if (plan instanceof Filter
                || plan instanceof ResolvedHint
                || plan instanceof RepartitionOperation
                || plan instanceof RebalancePartitions) {
            return new Step.RowWise(read(child), rows -> RowSteps.under(plan, rows));
        }
        throw new NotIncremental(describe(plan));
    }

    private static void refuseSubqueries(LogicalPlan plan) {
        if (plan.expressions().exists(SubqueryExpression::hasSubquery)) {
            throw new NotIncremental("has a subquery in an expression (a join would do)");
        }
    }

    private static String describe(LogicalPlan plan) {
        return switch (plan.nodeName()) {
            case "Offset" -> "has an OFFSET";
            case "Sort" -> "sorts rows that it then groups or partitions";
            case "WithCTE", "UnionLoop" -> "is recursive";
            default -> "has a step of the kind " + plan.nodeName();
        };
    }

    private Step leaf(LogicalPlan plan) {
        Optional<SourceTable> table = sources.apply(plan);
        if (table.isPresent()) {
            List<Attribute> columns = Scala.list(plan.output()).stream()
                    .filter(column -> needed.contains(column.exprId()))
                    .toList();
            return new Step.Source(
                    table.get(),
                    rows -> RowSteps.withSign(
                            rows,
                            columns.stream()
                                    .map(column -> Queries.column(column.name()).as(StepExpression.name(column)))));
        } else if (PlanLeaves.isConstant(plan)) {
            return new Step.Constant(
                    Queries.ofRows(spark, plan).toDF(StepExpression.names(plan).toArray(String[]::new)));
        }
        throw new NotIncremental("reads files, whose changes are not logged as those of a Delta table are");
    }

    private Step join(Join join) {
        Step left = read(join.left());
        Step right = read(join.right());
        StepExpression on = new StepExpression(Scala.optional(join.condition()).orElse(Literal.TrueLiteral()));
        return switch (join.joinType().sql()) {
            case "INNER", "CROSS" -> new Step.Join(left, right, Kind.INNER, on);
            case "LEFT OUTER" -> new Step.Join(left, right, Kind.LEFT_OUTER, on);
            case "RIGHT OUTER" -> new Step.Join(right, left, Kind.LEFT_OUTER, on);
            case "LEFT SEMI" -> new Step.Join(left, right, Kind.LEFT_SEMI, on);
            case "LEFT ANTI" -> new Step.Join(left, right, Kind.LEFT_ANTI, on);
            case "FULL OUTER" ->
                padded(
                        new Step.FullJoin(
                                left,
                                right,
                                on,
                                new Step.Union(List.of(
                                        padded(new Step.Join(left, right, Kind.LEFT_OUTER, on), join),
                                        padded(new Step.Join(right, left, Kind.LEFT_ANTI, on), join)))),
                        join);
            default ->
                throw new NotIncremental(
                        "has a join of the kind " + join.joinType().sql());
        };
    }

    /** Gives the rows every column that is needed of the join, with NULL in those that they lack. */
    private Step padded(Step half, Join join) {
        return new Step.RowWise(half, rows -> {
            Set<String> present = Set.of(rows.columns());
            return RowSteps.withSign(
                    rows,
                    Scala.list(join.output()).stream()
                            .filter(column -> needed.contains(column.exprId()))
                            .map(column -> present.contains(StepExpression.name(column))
                                    ? col(StepExpression.name(column))
                                    : StepExpression.column(Literal.create(null, ((Expression) column).dataType()))
                                            .as(StepExpression.name(column))));
        });
    }

    private Step belowKeyed(LogicalPlan plan) {
        keyedAbove++;
        Step read = read(plan);
        keyedAbove--;
        return read;
    }

    private Step renamed(LogicalPlan plan, LogicalPlan as) {
        return select(read(plan), RowSteps.renaming(Scala.list(plan.output()), as));
    }

    private static Step select(Step input, Map<String, StepExpression> columns) {
        return new Step.RowWise(input, rows -> RowSteps.select(rows, columns));
    }
}
