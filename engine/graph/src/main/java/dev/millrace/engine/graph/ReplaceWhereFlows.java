package dev.millrace.engine.graph;

import dev.millrace.engine.model.FlowDefinition;
import java.util.List;

/** A REPLACE WHERE flow deletes all rows of its range, and another flow would not write its own again. */
final class ReplaceWhereFlows {
    private ReplaceWhereFlows() {}

    static void check(List<FlowDefinition> flows) {
        for (FlowDefinition flow : flows) {
            for (FlowDefinition other : flow.replaceWhere() == null ? List.<FlowDefinition>of() : flows) {
                if (!other.equals(flow)) {
                    throw flow.invalid(
                            "has REPLACE WHERE, and so would delete rows that the flow %s writes to %s"
                                    .formatted(other.key(), flow.target()),
                            "Make them one flow with UNION ALL, or give each a table and unite those in a view.");
                }
            }
        }
    }
}
