package dev.millrace.cli.update;

import dev.millrace.api.Condition;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.cli.cluster.Cluster;
import dev.millrace.cli.cluster.ClusterOptions;
import dev.millrace.cli.cluster.PipelineSelection;
import dev.millrace.cli.cluster.Updates;
import dev.millrace.cli.local.RefreshOptions;
import dev.millrace.cli.terminal.Exit;
import dev.millrace.cli.terminal.OutputOptions;
import dev.millrace.cli.terminal.Terminal;
import dev.millrace.report.UpdateState;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "start", description = "Asks for an update of a Pipeline in a cluster.")
public final class StartCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    PipelineSelection selection;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    RefreshOptions refresh;

    @Mixin
    WaitOptions waiting;

    @Mixin
    OutputOptions output;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A parameter or a setting, for this update only.")
    Map<String, String> settings = new LinkedHashMap<>();

    @Option(names = "--validate-only", description = "Checks the definition, and writes nothing.")
    boolean validateOnly;

    public StartCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        Optional<Duration> limit = waiting.limit();
        return cluster.use(connected -> {
            List<PipelineUpdate> started = selection.require(connected).stream()
                    .map(pipeline -> start(connected, pipeline))
                    .toList();
            if (!waiting.waits) {
                return Exit.DONE;
            }
            List<PipelineUpdate> settled =
                    new UpdateWaiter(connected, terminal, limit).until(started, StartCommand::isSettled);
            return settled.stream()
                    .mapToInt(update -> finish(connected, update))
                    .max()
                    .orElseThrow();
        });
    }

    private PipelineUpdate start(Cluster connected, Pipeline pipeline) {
        String name = pipeline.getMetadata().getName();
        PipelineUpdate update =
                new Updates(connected, pipeline).create(refresh.selection().toSpec(name, validateOnly, settings));
        String made = "pipelineupdate/" + update.getMetadata().getName() + " created";
        if (waiting.waits) {
            terminal.note(made + ". Ctrl-C ends the wait, and not the update.");
        } else if (output.isJson()) {
            terminal.json(UpdateView.json(update));
        } else {
            terminal.out().println(made);
        }
        if (pipeline.getSpec().suspend() && !validateOnly) {
            terminal.note(
                    "The Pipeline %s is suspended, so the update waits until spec.suspend is false.".formatted(name));
        }
        return update;
    }

    /** A continuous update never ends. It is Ready once all its flows run, and Stalled if one of them cannot. */
    private static boolean isSettled(PipelineUpdateStatus status) {
        return status.state.isFinal()
                || (status.continuous
                        && status.state == UpdateState.Running
                        && (status.holds(Condition.READY) || status.holds(Condition.STALLED)));
    }

    private int finish(Cluster connected, PipelineUpdate update) {
        PipelineUpdateStatus status = update.getStatus();
        if (output.isJson()) {
            terminal.json(UpdateView.json(update));
        } else {
            UpdateView.print(update, terminal.out());
        }
        status.warnings.forEach(terminal::warning);
        Diagnosis.of(connected, update).print(terminal.err());
        if (status.state == UpdateState.Completed || status.holds(Condition.READY)) {
            return Exit.DONE;
        }
        return status.state == UpdateState.Canceled ? Exit.FAILED : Math.max(Exit.FAILED, Exit.of(status.reason));
    }
}
