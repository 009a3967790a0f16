package dev.millrace.cli;

import dev.millrace.report.FlowReport;
import dev.millrace.report.FlowState;
import dev.millrace.report.Report;
import dev.millrace.report.UpdateState;
import dev.millrace.runner.graph.Graph;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.update.Event;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Shows an update's events as they happen, and its report at the end. */
final class Progress implements Consumer<Event> {
    private final Terminal terminal;
    private final long start = System.nanoTime();

    Progress(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void accept(Event event) {
        if (event instanceof Event.Planned planned) {
            graph(planned.graph());
        } else if (event instanceof Event.Failed failed) {
            terminal.error(failed.problem(), failed.detail());
        } else if (event instanceof Event.Warned warned) {
            terminal.warning(warned.problem());
        } else if (event instanceof Event.FlowChanged changed && changed.state() == FlowState.Failed) {
            // Its error has just been shown.
            line(new Event.FlowChanged(changed.flow(), changed.state(), null));
        } else if (!(event instanceof Event.StateChanged changed) || changed.state() == UpdateState.Stopping) {
            line(event);
        }
    }

    /** Prints the report, and gives the exit code. */
    int finish(Report report, boolean json) {
        if (json) {
            terminal.json(report);
        } else {
            tables(report);
            terminal.out().printf("%s in %.1f s.%n", report.state(), seconds());
        }
        return Main.exitCode(report.reason());
    }

    private void graph(Graph graph) {
        TextTable table = new TextTable("DATASET", "KIND", "READS");
        for (TableNode node : graph.tables()) {
            table.add(
                    node.name().dotted(),
                    node.definition().label(),
                    node.flows().stream()
                            .flatMap(flow -> flow.query().leaves().stream())
                            .map(Progress::source)
                            .distinct()
                            .collect(Collectors.joining(", ")));
        }
        table.print(terminal.err());
    }

    private static String source(Input input) {
        String name = input.origin() instanceof Input.FromFiles files
                ? files.read().path()
                : input.alias().get(input.alias().size() - 1);
        return input.streaming() ? "STREAM " + name : name;
    }

    private void tables(Report report) {
        TextTable flows = new TextTable("FLOW", "STATE", "TECHNIQUE", "ROWS", "DROPPED", "QUARANTINED");
        TextTable rules = new TextTable("EXPECTATION", "FLOW", "ACTION", "PASSED", "FAILED");
        for (FlowReport flow : report.flows()) {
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
        if (!report.flows().isEmpty()) {
            terminal.err().println();
        }
        flows.print(terminal.out());
        rules.print(terminal.out());
    }

    private void line(Event event) {
        terminal.err().printf("%6.1f s  %s%n", seconds(), Terminal.printable(event.describe()));
    }

    private double seconds() {
        return (System.nanoTime() - start) / 1e9;
    }
}
