package dev.millrace.operator;

import dev.millrace.protocol.PipelineGraph;
import dev.millrace.protocol.PipelineGraph.Column;
import dev.millrace.protocol.PipelineGraph.Dataset;
import dev.millrace.protocol.PipelineGraph.Flow;
import dev.millrace.protocol.PipelineGraph.Input;
import dev.millrace.protocol.PipelineGraph.Kind;
import dev.millrace.protocol.PipelineGraph.Rule;
import dev.millrace.protocol.PipelineGraph.Source;
import dev.millrace.report.Place;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Graphs as a driver would give them. Every dataset has the column amount, computed from that of each input. */
final class Graphs {
    static final String RAW = "main.shop.raw";
    static final String ORDERS = "main.shop.orders";
    static final String REVENUE = "main.shop.revenue";
    static final Place RULE = new Place("shop.sql", 4, null);

    private Graphs() {}

    static PipelineGraph shop() {
        return new PipelineGraph(List.of(
                dataset("/landing/orders", Kind.Files),
                dataset("hr.staff.regions", Kind.Table),
                dataset(RAW, Kind.StreamingTable, "/landing/orders"),
                dataset(ORDERS, Kind.StreamingTable, RAW),
                dataset(ORDERS + "_quarantine", Kind.Quarantine, ORDERS),
                dataset(REVENUE, Kind.MaterializedView, ORDERS, RAW, "hr.staff.regions")));
    }

    /** Ten layers of twenty. Each table reads two of the layer before. */
    static PipelineGraph large() {
        return new PipelineGraph(IntStream.range(0, 200)
                .mapToObj(n -> n < 20
                        ? dataset(table(n), Kind.StreamingTable)
                        : dataset(
                                table(n), Kind.MaterializedView, table(n - 20), table(n / 20 * 20 - 20 + (n + 3) % 20)))
                .toList());
    }

    static String table(int n) {
        return "main.wide.table_%03d".formatted(n);
    }

    static Dataset dataset(String name, Kind kind, String... inputs) {
        var flow = new Flow(
                name,
                new Place("shop.sql", 5, null),
                "SELECT amount -- in cents\nFROM " + String.join(", ", inputs) + "\nWHERE status = 'paid'",
                Arrays.stream(inputs)
                        .map(input -> new Input(input, kind == Kind.StreamingTable))
                        .toList());
        var sources =
                Arrays.stream(inputs).map(input -> new Source(input, "amount")).toList();
        return new Dataset(
                name,
                kind,
                "All about " + name,
                null,
                List.of(new Column("amount", "decimal(9,2)", "What was paid", sources)),
                name.equals(ORDERS) ? List.of(new Rule("paid", "amount > 0", "Drop", RULE)) : List.of(),
                inputs.length == 0 ? List.of() : List.of(flow));
    }
}
