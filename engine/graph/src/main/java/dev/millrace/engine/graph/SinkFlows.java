package dev.millrace.engine.graph;

import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.model.FlowDefinition;
import dev.millrace.engine.model.Sink;
import java.util.List;

/** What a sink can take. */
final class SinkFlows {
    private SinkFlows() {}

    static void check(DatasetDefinition dataset, List<FlowDefinition> flows) {
        Sink sink = dataset.sink();
        for (FlowDefinition flow : flows) {
            if (flow.mode() == FlowDefinition.Mode.UPDATES && (sink == null || !sink.takesUpdates())) {
                throw flow.invalid(
                        "sends updates to a Delta table, which would only append them",
                        "Send them to a foreach_batch_sink that merges.");
            } else if (sink != null
                    && (flow.cdc() != null || flow.isBatch() || flow.mode() == FlowDefinition.Mode.ONCE)) {
                throw flow.invalid(
                        "writes to a sink, which takes neither AUTO CDC, REPLACE WHERE nor ONCE",
                        "Make it a plain streaming flow.");
            }
        }
    }
}
