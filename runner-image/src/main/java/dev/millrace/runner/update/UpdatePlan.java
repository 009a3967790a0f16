package dev.millrace.runner.update;

import dev.millrace.runner.graph.Graph;
import dev.millrace.runner.plan.Analysis;
import dev.millrace.runner.storage.TableName;
import dev.millrace.runner.table.Target;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * A valid pipeline, and what this update does to it.
 *
 * @param targets in the graph's order
 * @param selected the datasets to update
 * @param emptied the tables to empty first
 */
record UpdatePlan(
        Graph graph,
        Map<TableName, Target> targets,
        Analysis analysis,
        Set<TableName> selected,
        Set<TableName> emptied) {
    Target target(TableName name) {
        return Objects.requireNonNull(targets.get(name));
    }
}
