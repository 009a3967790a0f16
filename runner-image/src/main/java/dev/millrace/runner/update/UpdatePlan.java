package dev.millrace.runner.update;

import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Graph;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.plan.Analysis;
import dev.millrace.runner.rest.Rest;
import dev.millrace.runner.storage.TableName;
import dev.millrace.runner.table.Target;
import java.util.Map;
import java.util.Objects;

/**
 * A valid pipeline, and what this update does to it.
 *
 * @param targets in the graph's order
 */
record UpdatePlan(
        Graph graph, Map<TableName, Target> targets, Analysis analysis, Refresh refresh, Rest rest, Repairs repairs) {
    Target target(TableName name) {
        return Objects.requireNonNull(targets.get(name));
    }

    /** Of a table that is selected only for a backfill, only that flow runs, after the streams that read the same source. */
    boolean runs(FlowNode flow) {
        TableNode table = target(flow.target().name()).node();
        return isSelected(table.name())
                || table.flows().stream()
                        .filter(repairs::backfills)
                        .anyMatch(named -> named.id().equals(flow.id())
                                || table.streamsBeside(named).stream()
                                        .anyMatch(stream -> stream.id().equals(flow.id())
                                                && sharedSource(flow)
                                                        .isUnchangedByParameters()));
    }

    SharedSource sharedSource(FlowNode flow) {
return new SharedSource(repairs.context(), analysis, target(flow.target().name()), flow);
}

boolean isSelected(TableName dataset) {
        return refresh.selected().contains(dataset);
    }
}
