package dev.millrace.engine.policy.internal;

import dev.millrace.engine.spark.Scala;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Keeps a reader's expressions off the rows that a policy hides. Spark would merge {@code WHERE 1 / (salary - 90000) > 0} with the
 * row filter, or try it on partitions and statistics first, and the error would tell that someone earns 90000.
 *
 * <p>The barrier is a sample of all rows, past which the optimizer moves nothing. As a rule of the optimizer, this class lets
 * through the comparisons that cannot fail, so that files are still skipped.
 */
public final class OptimizerBarrier extends Rule<LogicalPlan> {
    private static final long SEED = 0x6d696c6c72616365L;

    private static final List<Class<?>> HARMLESS = List.of(
            Literal.class,
            BinaryComparison.class,
            In.class,
            InSet.class,
            IsNull.class,
            IsNotNull.class,
            And.class,
            Or.class,
            Not.class);

    public static Dataset<Row> above(Dataset<Row> rows) {
        return rows.sample(false, 1.0, SEED);
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return plan.transformDown(Scala.partial(node -> node instanceof Filter filter
                        && filter.child() instanceof Sample barrier
                        && barrier.seed() == SEED
                        && barrier.upperBound() - barrier.lowerBound() == 1
                ? Optional.of(lower(filter.condition(), barrier))
                : Optional.empty()));
    }

    private static LogicalPlan lower(Expression condition, Sample barrier) {
        Map<Boolean, Optional<Expression>> parts = conjuncts(condition)
                .collect(Collectors.partitioningBy(part -> isHarmless(part, barrier), Collectors.reducing(And::new)));
        return where(
                parts.getOrDefault(false, Optional.empty()),
                barrier.mapChildren(rows -> where(parts.getOrDefault(true, Optional.empty()), rows)));
    }

    private static LogicalPlan where(Optional<Expression> condition, LogicalPlan rows) {
        return condition.<LogicalPlan>map(some -> new Filter(some, rows)).orElse(rows);
    }

    private static Stream<Expression> conjuncts(Expression condition) {
        return condition instanceof And both
                ? Stream.concat(conjuncts(both.left()), conjuncts(both.right()))
                : Stream.of(condition);
    }

    /** A masked column is not harmless, since its mask would run on hidden rows. */
    private static boolean isHarmless(Expression part, Sample barrier) {
        if (part instanceof Attribute column) {
            return !(barrier.child() instanceof Project project)
                    || project.projectList()
                            .exists(given -> given.exprId().equals(column.exprId())
                                    && (!(given instanceof Alias alias) || alias.child() instanceof Attribute));
        }
        return HARMLESS.stream().anyMatch(kind -> kind.isInstance(part))
                && part.children().forall(child -> isHarmless(child, barrier));
    }
}
