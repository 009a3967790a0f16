package dev.millrace.engine.flows;

import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.observability.UpdateEvent;
import dev.millrace.engine.planning.Analysis;
import dev.millrace.engine.planning.FlowPlan;
import dev.millrace.engine.table.Ledger;
import dev.millrace.engine.table.Target;
import dev.millrace.engine.table.TargetState;
import dev.millrace.engine.table.quality.Counts;
import dev.millrace.report.FlowState;
import dev.millrace.report.Technique;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/**
 * Plans a flow against its sources as they are now, and runs it until it has caught up, is stopped or throws.
 *
 * @param spark the flow's session
 */
public record FlowPass(
        UpdateContext context,
        Graph graph,
        Analysis analysis,
        Target target,
        FlowNode flow,
        BooleanSupplier stopped,
        Runnable onProgress,
        SparkSession spark) {

    public FlowPass(
            UpdateContext context,
            Graph graph,
            Analysis analysis,
            Target target,
            FlowNode flow,
            BooleanSupplier stopped,
            Runnable onProgress) {
        this(
                context,
                graph,
                analysis,
                target,
                flow,
                stopped,
                onProgress,
                context.sessions().of(flow.definition().scope()));
    }

    /** Returns whether another pass would do nothing, as long as the flow and its inputs stay the same. */
    public boolean run(Trigger trigger) throws StreamingQueryException, TimeoutException {
        TargetState state = target.state(spark);
        if (flow.isOnce() && state.ledger().isFinished(flow)) {
            target.settle(spark);
            report(flow.definition().cdc() == null ? Technique.Append : Technique.Merge, state.ledger());
            return true;
        }
        return FlowExecutor.of(this).run(state, trigger);
    }

    Ledger ledger() {
        return target.state(spark).ledger();
    }

    void announce() {
        context.events().accept(new UpdateEvent.FlowChanged(flow.id(), FlowState.Running, null));
    }

    FlowPlan plan(Ledger ledger) {
        return context.planner()
                .plan(
                        spark,
                        target.node(),
                        flow,
                        ledger,
                        input -> context.reads().open(spark, input),
                        batch -> ledger().batch(flow.key()) >= batch);
    }

    void progress(Counts counts, Technique technique) {
        context.events().accept(new UpdateEvent.FlowProgressed(flow.id(), technique, counts));
        onProgress.run();
    }

    void report(Technique technique, Ledger ledger) {
        boolean worked = context.isContinuous()
                || ledger.hasWritten(flow.key(), context.request().id());
        context.events()
                .accept(new UpdateEvent.FlowProgressed(
                        flow.id(),
                        worked ? technique : Technique.NoOp,
                        ledger.counts(flow.key(), context.request().id())));
    }
}
