package dev.millrace.runner.spark.stream;

import dev.millrace.runner.quality.Tally;
import dev.millrace.runner.spark.Scala;
import dev.millrace.runner.spark.plan.Queries;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SessionWindow;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.EventTimeWatermark;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.streaming.operators.stateful.StateStoreSaveExec;
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Counts the rows that a watermark leaves out of each batch. Spark counts them for joins and duplicates. For an aggregate it
 * counts groups, so there the rows are counted on their way in.
 */
public final class LateRows {
    private static final String METRIC = "numRowsDroppedByWatermark";

    private final Counter counter = new Counter();
    private List<SparkPlan> operators = List.of();

    /** The same stream, to be run in its place. */
    public Dataset<Row> watch(Dataset<Row> stream) {
        LogicalPlan plan = stream.queryExecution().analyzed();
        LogicalPlan watched = watch(stream.sparkSession(), plan);
        if (watched.fastEquals(plan)) {
            return stream;
        }
        stream.sparkSession().sparkContext().register(counter.tally);
        return Queries.ofRows(stream.sparkSession(), watched);
    }

    /** Call it before a batch is computed. */
    public void begin(StreamingQuery query) {
        operators = below(((StreamingQueryWrapper) query)
                        .streamingQuery()
                        .lastExecution()
                        .executedPlan())
                .toList();
        counter.tally.reset();
        counter.watermark = operators.stream()
                .flatMap(operator -> operator instanceof StateStoreSaveExec save
                        ? Scala.optional(save.eventTimeWatermarkForLateEvents()).stream()
                        : Stream.empty())
                .mapToLong(millis -> (Long) millis * 1000)
                .max()
                .orElse(Long.MIN_VALUE);
    }

    /** Those of the batch, once it has been computed. */
    public long count() {
        return counter.tally.value()[0]
                + operators.stream()
                        .filter(operator -> !(operator instanceof StateStoreSaveExec))
                        .flatMap(operator -> Scala.optional(operator.metrics().get(METRIC)).stream())
                        .mapToLong(SQLMetric::value)
                        .sum();
    }

    private static Stream<SparkPlan> below(SparkPlan plan) {
        return Stream.concat(
                Stream.of(plan), Scala.list(plan.children()).stream().flatMap(LateRows::below));
    }

    private LogicalPlan watch(SparkSession spark, LogicalPlan node) {
        Optional<Attribute> time = node instanceof Aggregate aggregate ? eventTime(aggregate) : Optional.empty();
        return node.mapChildren(child -> time.isPresent() ? counted(spark, time.get(), child) : watch(spark, child));
    }

    /** What comes out of another aggregate or a join of streams is never late. */
    private static Optional<Attribute> eventTime(Aggregate aggregate) {
        if (!aggregate.isStreaming()
                || aggregate
                        .child()
                        .exists(node -> node.isStreaming()
                                && (node instanceof Aggregate
                                        || (node instanceof Join
                                                && node.children().forall(LogicalPlan::isStreaming))))) {
            return Optional.empty();
        }
        return Scala.list(aggregate.groupingExpressions()).stream()
                .flatMap(key -> key instanceof Attribute column ? Stream.of(column) : Stream.empty())
                .filter(column -> column.metadata().contains(EventTimeWatermark.delayKey())
                        && !column.metadata().contains(SessionWindow.marker()))
                .findFirst();
    }

    private LogicalPlan counted(SparkSession spark, Attribute time, LogicalPlan child) {
        Column column = Queries.column(time.name());
        Column end = time.dataType() instanceof StructType ? column.getField("end") : column;
        Dataset<Row> alone = Queries.ofRows(
                spark, new LocalRelation(Scala.seq(List.of(time)), Scala.seq(List.of()), false, Option.empty()));
        Filter filter = (Filter) Queries.planOf(alone.filter(functions
                .udf(counter, DataTypes.BooleanType)
                .asNondeterministic()
                .apply(functions.unix_micros(end))));
        return new Filter(filter.condition(), child);
    }

    /** It goes to the executors with each stage, and so with that batch's watermark. It lets every row pass. */
    private static final class Counter implements UDF1<Long, Boolean> {
        private static final long serialVersionUID = 1L;

        private final Tally tally = new Tally(1);
        private volatile long watermark = Long.MIN_VALUE;

        @Override
        public Boolean call(@Nullable Long micros) {
            if (micros != null && micros <= watermark) {
                tally.add(0);
            }
            return true;
        }
    }
}
