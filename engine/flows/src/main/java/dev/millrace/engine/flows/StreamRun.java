package dev.millrace.engine.flows;

import dev.millrace.connector.api.StreamHistory;
import dev.millrace.engine.flows.internal.BatchInput;
import dev.millrace.engine.flows.internal.LateRows;
import dev.millrace.engine.flows.internal.StreamBacklog;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.Input;
import dev.millrace.engine.observability.UpdateEvent;
import dev.millrace.engine.planning.FlowFolders;
import dev.millrace.engine.planning.FlowPlan;
import dev.millrace.engine.table.Batch;
import dev.millrace.engine.table.quality.Counts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/** Runs a planned stream in Spark, and hands over its batches. */
record StreamRun(FlowPass pass) {
    private static final long STOP_CHECK_MILLIS = 100;
    private static final Duration BACKLOG_INTERVAL = Duration.ofSeconds(10);

    /** Returns whether the stream has come to its end, and was not stopped before. */
    boolean run(FlowPlan plan, Trigger trigger, FlowFolders folders, Consumer<Batch> write)
            throws StreamingQueryException, TimeoutException {
        FlowNode flow = pass.flow();
        List<Input> streams =
                flow.query().leaves().stream().filter(Input::streaming).toList();
        for (int number = 0; number < streams.size(); number++) {
            StreamHistory history = folders.history(pass.spark(), pass.target().node(), flow.key(), number);
            streams.get(number).external().ifPresent(source -> source.verify(history));
        }
        LateRows late = new LateRows();
        CompletableFuture<StreamingQuery> started = new CompletableFuture<>();
        VoidFunction2<Dataset<Row>, Long> sink = (rows, id) -> {
            if (plan.mode() == Batch.Mode.REPLACE_ALL && id > 0 && BatchInput.isEmpty(started.get())) {
                // The table has these rows already, but the stream's state moves on only if they are computed.
                rows.write().format("noop").mode("append").save();
                return;
            }
            late.begin(started.get());
            write.accept(plan.batch(id, rows).counting(() -> Counts.NONE.plus(Counts.LATE, late.count())));
        };
        StreamingQuery query = (plan.mode() == Batch.Mode.REPLACE_ALL ? plan.rows() : late.watch(plan.rows()))
                .writeStream()
                .queryName("%s/%s/%s".formatted(flow.id().dataset(), flow.key(), folders.generation()))
                .outputMode(plan.outputMode())
                .option("checkpointLocation", folders.checkpoint(flow.key()).toString())
                .trigger(trigger)
                .foreachBatch(sink)
                .start();
        started.complete(query);
        try {
            return await(query);
        } finally {
            query.stop();
        }
    }

    private boolean await(StreamingQuery query) throws StreamingQueryException {
        Instant due = Instant.MIN;
        while (!query.awaitTermination(STOP_CHECK_MILLIS)) {
            if (pass.stopped().getAsBoolean()) {
                return false;
            } else if (Instant.now().isAfter(due) && query.lastProgress() != null) {
                measure(query);
                // A quiet stream that reaches its source must not add up outages that are weeks apart.
                pass.onProgress().run();
                due = Instant.now().plus(BACKLOG_INTERVAL);
            }
        }
        measure(query);
        return true;
    }

    private void measure(StreamingQuery query) {
        StreamBacklog.of(
                        query,
                        pass.flow().query().sources(),
                        pass.context().storage().files())
                .ifPresent(backlog -> pass.context()
                        .events()
                        .accept(new UpdateEvent.Lagged(pass.flow().id(), backlog)));
    }
}
