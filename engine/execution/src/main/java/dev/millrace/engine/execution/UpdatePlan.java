package dev.millrace.engine.execution;

import dev.millrace.engine.flows.OverlapTracker;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.planning.Analysis;
import dev.millrace.engine.planning.changes.ChangeDetection;
import dev.millrace.engine.table.Target;
import java.util.Map;
import java.util.Objects;

/**
 * A valid pipeline, and what this update does to it.
 *
 * @param targets in the graph's order
 */
record UpdatePlan(
        Graph graph,
        Map<TableName, Target> targets,
        Analysis analysis,
        RefreshSelection refresh,
        ChangeDetection changes,
        Repairs repairs) {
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
                                                && overlapTracker(flow).isUnchangedByParameters()));
    }

    OverlapTracker overlapTracker(FlowNode flow) {
        return new OverlapTracker(
                repairs.context(), analysis, target(flow.target().name()), flow);
    }

    boolean isSelected(TableName dataset) {
        return refresh.selected().contains(dataset);
    }
}
