package dev.millrace.engine.execution.repair;

import com.google.common.collect.Lists;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.model.TableName;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finds, by lineage, the tables that may still hold values which statements have deleted or changed in others. */
public final class RemainingCopies {
    private RemainingCopies() {}

    /** The tables that the edited ones come from, and all that have taken rows from either for good. A materialized view follows its sources. */
    public static Set<TableName> of(Graph graph, Set<TableName> edited, Predicate<TableName> isRefreshed) {
        Set<TableName> reached = new HashSet<>(edited);
        for (TableNode table : Lists.reverse(graph.tables())) {
            if (reached.contains(table.name())) {
                table.flows().forEach(flow -> reached.addAll(flow.upstream()));
            }
        }
        Set<TableName> holders = new TreeSet<>();
        for (TableNode table : graph.tables()) {
            Set<TableName> sources = table.flows().stream()
                    .flatMap(flow -> flow.upstream().stream())
                    .collect(Collectors.toSet());
            if (!Collections.disjoint(sources, reached)) {
                reached.add(table.name());
            }
            boolean follows = !table.isStreamingTable()
                    && isRefreshed.test(table.name())
                    && !sources.isEmpty()
                    && Collections.disjoint(sources, holders);
            if (reached.contains(table.name()) && !edited.contains(table.name()) && !follows) {
                holders.add(table.name());
            }
        }
        return holders;
    }
}
