package dev.millrace.cli.update;

import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineSpec;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.cli.cluster.Cluster;
import dev.millrace.cli.cluster.ClusterOptions;
import dev.millrace.cli.cluster.PipelineSelection;
import dev.millrace.cli.cluster.Updates;
import dev.millrace.cli.terminal.Exit;
import dev.millrace.cli.terminal.OutputOptions;
import dev.millrace.cli.terminal.Terminal;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "stop", description = "Cancels the running and the queued updates of a Pipeline in a cluster.")
public final class StopCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    PipelineSelection selection;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    WaitOptions waiting;

    @Mixin
    OutputOptions output;

    @Option(names = "--update", paramLabel = "NAME", description = "Cancels only this update.")
    @Nullable
    String only;

    public StopCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        Optional<Duration> limit = waiting.limit();
        if (only != null && selection.name() == null) {
            throw new ProblemException(Reason.InvalidOption, "--update needs the name of its pipeline.", "Add it.");
        }
        return cluster.use(connected -> {
            List<PipelineUpdate> canceled = selection.require(connected).stream()
                    .flatMap(pipeline -> stop(connected, pipeline).stream())
                    .toList();
            if (waiting.waits) {
                canceled =
                        new UpdateWaiter(connected, terminal, limit).until(canceled, status -> status.state.isFinal());
            }
            canceled.forEach(this::print);
            return Exit.DONE;
        });
    }

    /** The newest goes first, so that none starts in the place of an older one. */
    private List<PipelineUpdate> stop(Cluster connected, Pipeline pipeline) {
        Updates updates = new Updates(connected, pipeline);
        List<PipelineUpdate> canceled = (only == null ? updates.all() : List.of(updates.require(only)))
                .stream()
                        .filter(update -> !update.getStatus().state.isFinal())
                        .map(update -> connected
                                .client()
                                .resource(update)
                                .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\":{\"cancel\":true}}"))
                        .toList();
        String name = pipeline.getMetadata().getName();
        if (canceled.isEmpty()) {
            terminal.note(only == null ? name + " has no update to stop." : only + " has already ended.");
        }
        PipelineSpec spec = pipeline.getSpec();
        if (!spec.suspend() && (spec.schedule() != null || !spec.after().isEmpty())) {
            terminal.note("Its schedule or an upstream Pipeline will start %s again, unless you set spec.suspend."
                    .formatted(name));
        }
        return canceled;
    }

    private void print(PipelineUpdate update) {
        UpdateState state = update.getStatus().state;
        if (output.isJson()) {
            terminal.json(UpdateView.json(update));
        } else {
            terminal.out()
                    .println("pipelineupdate/" + update.getMetadata().getName()
                            + (state.isFinal() ? " is " + state : " is asked to stop"));
        }
    }
}
