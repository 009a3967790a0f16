package dev.millrace.engine.graph;

import java.util.List;

/**
 * A pipeline's datasets with every name resolved. One that has a mistake, or reads one that has, is left out.
 *
 * @param tables each after all that it reads
 */
public record Graph(List<TableNode> tables, List<Input.View> views) {
    public List<FlowNode> flows() {
        return tables.stream().flatMap(table -> table.flows().stream()).toList();
    }
}
