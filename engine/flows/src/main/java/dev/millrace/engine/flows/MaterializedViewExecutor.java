package dev.millrace.engine.flows;

import dev.millrace.engine.flows.incremental.ViewRefresh;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.observability.UpdateEvent;
import dev.millrace.engine.planning.FlowPlan;
import dev.millrace.engine.table.TargetState;
import java.util.Optional;
import org.apache.spark.sql.streaming.Trigger;

/** Refreshes a materialized view, from the changes in its sources where it can. */
record MaterializedViewExecutor(FlowPass pass) implements FlowExecutor {
    @Override
    public boolean run(TargetState state, Trigger trigger) {
        FlowNode flow = pass.flow();
        FlowPlan plan = pass.plan(state.ledger());
        pass.announce();
        ViewRefresh refresh = new ViewRefresh(
                pass.target(),
                pass.context().storage(),
                plan.batch(state.ledger().batch(flow.key()) + 1, plan.rows()),
                plan.viewRules(),
                pass.stopped());
        ViewRefresh.Result result = refresh.run();
        Optional.ofNullable(result.why())
                .ifPresent(why -> pass.context().events().accept(new UpdateEvent.Recomputed(flow.id(), why)));
        pass.progress(result.counts(), result.technique());
        return refresh.isDeterministic()
                && !plan.waitsForFiles()
                && !pass.target().node().dependsOnTime(flow);
    }
}
