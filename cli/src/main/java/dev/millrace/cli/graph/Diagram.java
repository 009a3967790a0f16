package dev.millrace.cli.graph;

import dev.millrace.protocol.PipelineGraph;
import dev.millrace.protocol.PipelineGraph.Dataset;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** A graph as boxes and arrows. Ids are numbers, so a user's name is only ever a label. */
final class Diagram {
    /** @param columns the id of each by its name. A box with columns is drawn as a frame around them. */
    record Box(String id, String name, String kind, Map<String, String> columns) {}

    /** @param streaming whether it is drawn bold, as a stream */
    record Arrow(String from, String to, boolean streaming) {}

    private final Map<String, Box> boxes = new LinkedHashMap<>();
    private final Set<Arrow> arrows = new LinkedHashSet<>();

    private Diagram() {}

    static Diagram of(PipelineGraph graph, boolean columns) {
        Diagram diagram = new Diagram();
        graph.datasets().forEach(dataset -> diagram.box(dataset.name(), GraphText.kind(dataset)));
        graph.datasets().forEach(columns ? diagram::linkColumns : diagram::linkInputs);
        return diagram;
    }

    Collection<Box> boxes() {
        return boxes.values();
    }

    Set<Arrow> arrows() {
        return arrows;
    }

    private void linkInputs(Dataset dataset) {
        GraphText.inputs(dataset)
                .forEach(input -> arrows.add(
                        new Arrow(box(input.dataset()).id(), box(dataset.name()).id(), input.streaming())));
    }

    private void linkColumns(Dataset dataset) {
        dataset.columns().forEach(column -> {
            String to = column(dataset.name(), column.name());
            column.sources()
                    .forEach(source -> arrows.add(new Arrow(column(source.dataset(), source.column()), to, false)));
        });
    }

    private String column(String dataset, String name) {
        Box box = box(dataset);
        String next = box.id() + "c" + box.columns().size();
        return box.columns().computeIfAbsent(name, key -> next);
    }

    private Box box(String name) {
        return box(name, "source");
    }

    private Box box(String name, String kind) {
        String next = "d" + boxes.size();
        return boxes.computeIfAbsent(name, key -> new Box(next, name, kind, new LinkedHashMap<>()));
    }
}
