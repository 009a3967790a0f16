package dev.millrace.cli.terminal;

import dev.millrace.report.FlowReport;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An update's flows and their expectations, as tables. */
public final class FlowTables {
    private FlowTables() {}

    public static void print(List<FlowReport> reports, PrintWriter out) {
        TextTable flows = new TextTable("FLOW", "STATE", "TECHNIQUE", "ROWS", "DROPPED", "QUARANTINED");
        TextTable rules = new TextTable("EXPECTATION", "FLOW", "ACTION", "PASSED", "FAILED");
        TextTable others = new TextTable("FLOW", "ROWS", "THAT");
        for (FlowReport flow : reports) {
            add(others, flow, flow.rescuedRows(), "had a value rescued");
            add(others, flow, flow.lateRows(), "came too late for a watermark");
            add(others, flow, flow.filteredRows(), "a row filter hid");
            add(others, flow, flow.tiedEvents(), "lost a tie");
            flows.add(
                    flow.name(),
                    flow.state(),
                    Objects.toString(flow.technique(), "-"),
                    flow.outputRows(),
                    flow.droppedRows(),
                    flow.quarantinedRows());
            flow.expectations()
                    .forEach(rule -> rules.add(rule.name(), flow.name(), rule.action(), rule.passed(), rule.failed()));
        }
        flows.print(out);
        rules.print(out);
        others.print(out);
    }

    private static void add(TextTable table, FlowReport flow, @Nullable Long rows, String what) {
        if (rows != null) {
            table.add(flow.name(), rows, what);
        }
    }
}
