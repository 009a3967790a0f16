package dev.millrace.cli.graph;

import static java.util.stream.Collectors.joining;

import dev.millrace.cli.terminal.TextTable;
import dev.millrace.protocol.PipelineGraph;
import dev.millrace.protocol.PipelineGraph.Dataset;
import dev.millrace.protocol.PipelineGraph.Input;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** A graph as a table, each dataset after those that it reads. */
final class GraphText {
    private GraphText() {}

    static void print(PipelineGraph graph, boolean columns, PrintWriter out) {
        TextTable table = columns
                ? new TextTable("DATASET", "COLUMN", "TYPE", "FROM")
                : new TextTable("DATASET", "KIND", "READS");
        for (Dataset dataset : graph.datasets()) {
            if (!columns) {
                table.add(
                        dataset.name(),
                        kind(dataset),
                        inputs(dataset).stream()
                                .map(input -> (input.streaming() ? "STREAM " : "") + input.dataset())
                                .collect(joining(", ")));
            } else if (dataset.columns().isEmpty()) {
                table.add(dataset.name(), "-", "-", "");
            } else {
                dataset.columns()
                        .forEach(column -> table.add(
                                dataset.name(),
                                column.name(),
                                column.type(),
                                column.sources().stream()
                                        .map(source -> source.dataset() + "." + source.column())
                                        .collect(joining(", "))));
            }
        }
        table.print(out);
    }

    static String kind(Dataset dataset) {
        return dataset.kind().name().replaceAll("(?<=.)(?=[A-Z])", " ").toLowerCase(Locale.ROOT);
    }

    static List<Input> inputs(Dataset dataset) {
        return dataset.flows().stream()
                .flatMap(flow -> flow.inputs().stream())
                .distinct()
                .toList();
    }
}
