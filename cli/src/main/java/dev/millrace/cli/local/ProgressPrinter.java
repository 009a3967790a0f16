package dev.millrace.cli.local;

import dev.millrace.cli.terminal.Exit;
import dev.millrace.cli.terminal.FlowTables;
import dev.millrace.cli.terminal.OutputOptions;
import dev.millrace.cli.terminal.ProblemDetail;
import dev.millrace.cli.terminal.Stopwatch;
import dev.millrace.cli.terminal.Terminal;
import dev.millrace.cli.terminal.TextTable;
import dev.millrace.connector.api.Source;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.Input;
import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.observability.UpdateEvent;
import dev.millrace.protocol.Excerpt;
import dev.millrace.protocol.Report;
import dev.millrace.report.FlowState;
import dev.millrace.report.UpdateState;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Shows an update's events as they happen, and its report at the end. */
public final class ProgressPrinter implements Consumer<UpdateEvent> {
    public enum Style {
        TEXT,
        JSON,
        /** For a command that prints the graph in its own way. */
        PROBLEMS_ONLY
    }

    private final Terminal terminal;
    private final Style style;
    private final Stopwatch watch = new Stopwatch();
    private volatile Supplier<List<Excerpt>> excerpts = List::of;

    public ProgressPrinter(Terminal terminal, Style style) {
        this.terminal = terminal;
        this.style = style;
    }

    ProgressPrinter(Terminal terminal, OutputOptions output) {
        this(terminal, output.isJson() ? Style.JSON : Style.TEXT);
    }

    /** Errors then show their source lines, unless a program reads the output. */
    void quoteFrom(Supplier<List<Excerpt>> known) {
        if (style != Style.JSON) {
            excerpts = known;
        }
    }

    @Override
    public void accept(UpdateEvent event) {
        if (event instanceof UpdateEvent.Planned planned) {
            if (style != Style.PROBLEMS_ONLY) {
                graph(planned.graph());
            }
        } else if (event instanceof UpdateEvent.Failed failed) {
            terminal.error(ProblemDetail.of(failed.problem(), excerpts.get(), failed.detail()));
        } else if (event instanceof UpdateEvent.Warned warned) {
            terminal.warning(warned.problem());
        } else if (event instanceof UpdateEvent.FlowChanged changed && changed.state() == FlowState.Failed) {
            // Its error has just been shown.
            line(new UpdateEvent.FlowChanged(changed.flow(), changed.state(), null));
        } else if (!(event instanceof UpdateEvent.StateChanged changed) || changed.state() == UpdateState.Stopping) {
            line(event);
        }
    }

    /** Prints the report, and gives the exit code. */
    int finish(Report report) {
        if (style == Style.JSON) {
            terminal.json(report);
        } else {
            if (!report.flows().isEmpty()) {
                terminal.err().println();
            }
            FlowTables.print(report.flows(), terminal.out());
            terminal.out().printf("%s in %.1f s.%n", report.state(), watch.seconds());
        }
        return Exit.of(report.reason());
    }

    private void graph(Graph graph) {
        TextTable table = new TextTable("DATASET", "KIND", "READS");
        for (TableNode node : graph.tables()) {
            table.add(
                    node.name().dotted(),
                    node.definition().label(),
                    node.flows().stream()
                            .flatMap(flow -> flow.query().leaves().stream())
                            .map(ProgressPrinter::source)
                            .distinct()
                            .collect(Collectors.joining(", ")));
        }
        table.print(terminal.err());
    }

    private static String source(Input input) {
        String name = input.external()
                .flatMap(Source::path)
                .orElse(input.alias().get(input.alias().size() - 1));
        return input.streaming() ? "STREAM " + name : name;
    }

    private void line(UpdateEvent event) {
        terminal.err().println(watch.stamp(event.describe()));
    }
}
