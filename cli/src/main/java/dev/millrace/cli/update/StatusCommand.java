package dev.millrace.cli.update;

import dev.millrace.cli.cluster.Cluster;
import dev.millrace.cli.cluster.ClusterOptions;
import dev.millrace.cli.cluster.PipelineSelection;
import dev.millrace.cli.terminal.Exit;
import dev.millrace.cli.terminal.OutputOptions;
import dev.millrace.cli.terminal.Terminal;
import dev.millrace.cli.terminal.TextTable;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = "Lists a cluster's Pipelines, or shows one with its errors, their source lines and rows.")
public final class StatusCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    PipelineSelection selection;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    OutputOptions output;

    @Option(names = "--update", paramLabel = "NAME", description = "Shows this update, and not the latest.")
    @Nullable
    String update;

    public StatusCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        String name = selection.name();
        if (name == null && update != null) {
            throw new ProblemException(Reason.InvalidOption, "--update needs the name of its pipeline.", "Add it.");
        }
        return cluster.use(connected -> {
            if (name == null) {
                list(connected);
            } else {
                PipelineDetail detail = PipelineDetail.read(connected, connected.pipeline(name), update);
                if (output.isJson()) {
                    terminal.json(detail.json());
                } else {
                    detail.print(terminal.out());
                }
            }
            return Exit.DONE;
        });
    }

    private void list(Cluster connected) {
        List<PipelineSummary> pipelines =
                selection.list(connected).stream().map(PipelineSummary::of).toList();
        if (pipelines.isEmpty()) {
            terminal.note(selection.describeNone(connected));
        } else if (output.isJson()) {
            pipelines.forEach(terminal::json);
        } else {
            TextTable table = new TextTable("NAME", "MODE", "STATE", "REASON", "UPDATE", "COMPLETED", "NEXT");
            pipelines.forEach(pipeline -> table.add(
                    (selection.allNamespaces() ? pipeline.namespace() + "/" : "") + pipeline.name(),
                    pipeline.mode(),
                    pipeline.state(),
                    pipeline.reason(),
                    Objects.toString(pipeline.activeUpdate(), Objects.toString(pipeline.lastUpdate(), "-")),
                    UpdateView.time(pipeline.lastCompletionTime()),
                    UpdateView.time(pipeline.nextScheduleTime())));
            table.print(terminal.out());
        }
    }
}
