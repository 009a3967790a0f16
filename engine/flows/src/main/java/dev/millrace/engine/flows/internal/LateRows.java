package dev.millrace.engine.flows.internal;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.table.quality.PartitionCounters;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.EventTimeWatermark;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.streaming.operators.stateful.SessionWindowStateStoreRestoreExec;
import org.apache.spark.sql.execution.streaming.operators.stateful.StateStoreSaveExec;
import org.apache.spark.sql.execution.streaming.operators.stateful.WatermarkSupport;
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Counts the rows that a watermark leaves out of each batch. Spark counts them for joins and duplicates. For an aggregate and
 * for DISTINCT it counts groups, so there the rows are counted on their way in.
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
        stream.sparkSession().sparkContext().register(counter.counters);
        return Queries.ofRows(stream.sparkSession(), watched);
    }

    /** Call it before a batch is computed. */
    public void begin(StreamingQuery query) {
        operators = below(((StreamingQueryWrapper) query)
                        .streamingQuery()
                        .lastExecution()
                        .executedPlan())
                .toList();
        counter.counters.reset();
        counter.watermark = operators.stream()
                .filter(LateRows::countsGroups)
                .flatMap(operator ->
                        Scala.optional(((WatermarkSupport) operator).eventTimeWatermarkForLateEvents()).stream())
                .mapToLong(millis -> (Long) millis * 1000)
                .max()
                .orElse(Long.MIN_VALUE);
    }

    /** Those of the batch, once it has been computed. */
    public long count() {
        return counter.counters.value()[0]
                + operators.stream()
                        .filter(operator -> !countsGroups(operator))
                        .flatMap(operator -> Scala.optional(operator.metrics().get(METRIC)).stream())
                        .mapToLong(SQLMetric::value)
                        .sum();
    }

    private static boolean countsGroups(SparkPlan operator) {
        return operator instanceof StateStoreSaveExec || operator instanceof SessionWindowStateStoreRestoreExec;
    }

    private static Stream<SparkPlan> below(SparkPlan plan) {
        return Stream.concat(
                Stream.of(plan), Scala.list(plan.children()).stream().flatMap(LateRows::below));
    }

    private LogicalPlan watch(SparkSession spark, LogicalPlan node) {
        Optional<Attribute> time = keys(node).stream()
                .flatMap(key -> key instanceof Attribute column ? Stream.of(column) : Stream.empty())
                .filter(column -> node.isStreaming() && column.metadata().contains(EventTimeWatermark.delayKey()))
                .findFirst();
        return node.mapChildren(child -> time.isPresent() ? watchInput(spark, time.get(), child) : watch(spark, child));
    }

    private static List<? extends Expression> keys(LogicalPlan node) {
        if (node instanceof Aggregate aggregate) {
            return Scala.list(aggregate.groupingExpressions());
        }
        return node instanceof Distinct ? Scala.list(node.output()) : List.of();
    }

    /**
     * What comes out of another aggregate or a join of streams is never late. A union is counted in its branches: Spark makes one
     * operator of a chain of UNIONs only if nothing stands between them, and the checkpoint has that one.
     */
    private LogicalPlan watchInput(SparkSession spark, Attribute time, LogicalPlan input) {
        if (input instanceof Union) {
            int position = Scala.list(input.output()).stream()
                    .map(Attribute::exprId)
                    .toList()
                    .indexOf(time.exprId());
            return input.mapChildren(branch -> watchInput(spark, branch.output().apply(position), branch));
        }
        boolean hasState = input.exists(node -> node.isStreaming()
                && (node instanceof Aggregate
                        || node instanceof Distinct
                        || (node instanceof Join && node.children().forall(LogicalPlan::isStreaming))));
        return hasState ? watch(spark, input) : counted(spark, time, input);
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

        private final PartitionCounters counters = new PartitionCounters(1);
        private volatile long watermark = Long.MIN_VALUE;

        @Override
        public Boolean call(@Nullable Long micros) {
            if (micros != null && micros <= watermark) {
                counters.add(0);
            }
            return true;
        }
    }
}
