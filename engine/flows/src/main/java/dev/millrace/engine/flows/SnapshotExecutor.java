package dev.millrace.engine.flows;

import dev.millrace.engine.planning.FlowPlan;
import dev.millrace.engine.planning.NoNewSnapshot;
import dev.millrace.engine.table.Ledger;
import dev.millrace.engine.table.TargetState;
import dev.millrace.report.Technique;
import org.apache.spark.sql.streaming.Trigger;

/** Applies a function's snapshots, with one commit for each, until it has no more. A flow that has never had one waits. */
record SnapshotExecutor(FlowPass pass) implements FlowExecutor {
    @Override
    public boolean run(TargetState state, Trigger trigger) {
        StreamingTableExecutor table = new StreamingTableExecutor(pass);
        while (!pass.stopped().getAsBoolean()) {
            pass.target().settle(pass.spark());
            Ledger ledger = pass.ledger();
            try {
                FlowPlan plan = table.prepare(ledger);
                pass.announce();
                table.writeWhole(plan, ledger, Technique.Merge);
            } catch (NoNewSnapshot e) {
                if (ledger.isBlank()) {
                    throw e;
                }
                pass.report(Technique.Merge, ledger);
                break;
            }
        }
        return false;
    }
}
