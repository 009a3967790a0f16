package dev.millrace.cli.storage;

import dev.millrace.api.Pipeline;
import dev.millrace.cli.cluster.NameOptions;
import dev.millrace.cli.cluster.PipelineName;
import dev.millrace.cli.cluster.Updates;
import dev.millrace.cli.terminal.EmbeddedSparkCommand;
import dev.millrace.cli.terminal.OutputOptions;
import dev.millrace.cli.terminal.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "events", description = "Shows the event log of a Pipeline in a cluster, or of one in --storage.")
public final class EventsCommand implements Callable<Integer>, EmbeddedSparkCommand {
    enum Level {
        INFO,
        WARN,
        ERROR,
        METRICS
    }

    private final Terminal terminal;

    @Mixin
    NameOptions named;

    @Mixin
    StorageAccess access;

    @Mixin
    OutputOptions output;

    @Option(names = "--update", paramLabel = "NAME", description = "Only those of this update, by its name or id.")
    @Nullable
    String update;

    @Option(
            names = "--level",
            split = ",",
            paramLabel = "LEVEL",
            description = "Only those of these levels: ${COMPLETION-CANDIDATES}.")
    List<Level> levels = new ArrayList<>();

    @Option(
            names = "--type",
            split = ",",
            paramLabel = "TYPE",
            description = "Only those of these types, such as flow_progress.")
    List<String> types = new ArrayList<>();

    @Option(
            names = "--tail",
            paramLabel = "COUNT",
            description = "How many of the newest, or -1 for all. Default: 100.")
    int tail = 100;

    public EventsCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public boolean runsSpark() {
        return access.isLocal(named.given());
    }

    @Override
    public Integer call() {
        String name = named.name();
        if (name == null || access.isLocal(name)) {
            return access.here(query(name, update), terminal);
        }
        return access.cluster.use(cluster -> {
            Pipeline pipeline = cluster.pipeline(name);
            String id = update == null ? null : new Updates(cluster, pipeline).id(update);
            return access.inPod(cluster, pipeline, query(PipelineName.of(pipeline), id), terminal);
        });
    }

    private EventQuery query(@Nullable String pipeline, @Nullable String updateId) {
        return new EventQuery(
                pipeline, updateId, levels.stream().map(Level::name).toList(), types, tail, output.isJson());
    }
}
