package dev.millrace.cli.storage;

import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.cli.cluster.Cluster;
import dev.millrace.cli.cluster.NameOptions;
import dev.millrace.cli.cluster.PipelineName;
import dev.millrace.cli.cluster.Updates;
import dev.millrace.cli.terminal.Exit;
import dev.millrace.cli.terminal.OutputOptions;
import dev.millrace.cli.terminal.Terminal;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "logs", description = "Shows the driver's log of a Pipeline's update, also once its pod is gone.")
public final class LogsCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    NameOptions named;

    @Mixin
    StorageAccess access;

    @Mixin
    OutputOptions output;

    @Option(
            names = "--update",
            paramLabel = "NAME",
            description = "The update, by its name or id. Default: the latest.")
    @Nullable
    String update;

    @Option(names = "--attempt", paramLabel = "NUMBER", description = "The attempt of that update. Default: the last.")
    @Nullable
    Integer attempt;

    @Option(names = "--tail", paramLabel = "COUNT", description = "How many of the last lines. Default: -1, for all.")
    int tail = -1;

    @Option(
            names = {"-f", "--follow"},
            description = "Goes on until the update ends, through its retries.")
    boolean follow;

    @Option(names = "--list", description = "Lists the attempts whose logs are in storage.")
    boolean list;

    public LogsCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        String name = named.name();
        if (follow && (access.local.namesStorage() || list || attempt != null)) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "--follow reads running pods, so it cannot be combined with --storage, --list or --attempt.",
                    "Leave one out.");
        } else if (access.local.namesStorage()) {
            return access.here(stored(name, update, Map.of()), terminal);
        } else if (name == null) {
            throw new ProblemException(
                    Reason.InvalidOption, "No pipeline is named.", "Give its name. The command status lists them.");
        }
        return access.cluster.use(cluster -> show(cluster, cluster.pipeline(name)));
    }

    private int show(Cluster cluster, Pipeline pipeline) {
        Updates updates = new Updates(cluster, pipeline);
        List<PipelineUpdate> recent = updates.recent();
        String id = update == null ? null : updates.id(update);
        if (!list) {
            Optional<PipelineUpdate> chosen = id == null
                    ? Updates.named(recent, pipeline.getStatus().activeUpdate)
                            .or(() -> recent.stream().findFirst())
                    : recent.stream()
                            .filter(one -> one.getMetadata().getUid().equals(id))
                            .findFirst()
                            .or(() -> updates.find(update));
            if (chosen.isPresent()) {
                return show(updates, chosen.get());
            }
        }
        Map<String, String> names = recent.stream()
                .collect(Collectors.toMap(
                        one -> one.getMetadata().getUid(),
                        one -> one.getMetadata().getName()));
        return access.inPod(cluster, pipeline, stored(PipelineName.of(pipeline), id, names), terminal);
    }

    private int show(Updates updates, PipelineUpdate chosen) {
        LiveLog live = new LiveLog(updates, new LogLines(terminal, output.isJson()), tail < 0 ? null : tail);
        boolean isLast = attempt == null || attempt == chosen.getStatus().attempt;
        boolean follows = follow && !chosen.getStatus().state.isFinal();
        if (follows ? live.follow(chosen) : isLast && live.print(chosen)) {
            return Exit.DONE;
        }
        String name = chosen.getMetadata().getName();
        PipelineUpdateStatus status = updates.require(name).getStatus();
        boolean isStarting = status.state == UpdateState.WaitingForResources && status.attempt == 1;
        if (status.attempt == 0 || isStarting || chosen.getSpec().validateOnly()) {
            throw new ProblemException(
                    Reason.ResourceNotFound,
                    "The update %s is %s, and has no log: %s."
                            .formatted(
                                    name,
                                    status.state,
                                    status.attempt == 0 || isStarting
                                            ? "no driver has started"
                                            : "a validation's goes with its pod"),
                    status.state.isFinal()
                            ? "Its result is shown by: " + updates.cluster().command("status", updates.pipeline())
                                    + " --update " + name
                            : "Wait for it with --follow, or choose another with --update.");
        }
        StorageTask task =
                stored(PipelineName.of(updates.pipeline()), chosen.getMetadata().getUid(), Map.of());
        return access.inPod(updates.cluster(), updates.pipeline(), task, terminal);
    }

    private StoredLogs stored(@Nullable String pipeline, @Nullable String id, Map<String, String> names) {
        return new StoredLogs(pipeline, id, attempt, tail, list, names, output.isJson());
    }
}
