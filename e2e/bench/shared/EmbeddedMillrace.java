import dev.millrace.api.PipelineSpec;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.PipelineBundle;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.protocol.Report;
import dev.millrace.report.UpdateState;
import dev.millrace.engine.execution.Sessions;
import dev.millrace.engine.execution.Engine;
import dev.millrace.engine.observability.UpdateEvent;
import dev.millrace.engine.execution.Update;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A pipeline in SQL that Millrace's engine runs in this JVM, as a driver that stays up does. */
record EmbeddedMillrace(Path storage, String name, String sql) {
    private static final Engine ENGINE = new Engine(Sessions::start);

    static Path table(Path storage, String name) {
        return storage.resolve("tables/main/default").resolve(name);
    }

    Path table(String table) {
        return table(storage, table);
    }

    /** A whole update: validation, the lease, the flows and maintenance. Throws unless it completes. */
    Report update() {
        return completed(start(PipelineSpec.Mode.Triggered, false, Map.of(), event -> {}));
    }

    /** Returns the number of flows planned. Throws if the pipeline is not valid. */
    int validate() {
        AtomicInteger flows = new AtomicInteger();
        completed(start(PipelineSpec.Mode.Triggered, true, Map.of(), event -> {
            if (event instanceof UpdateEvent.Planned planned) {
                flows.set(planned.graph().flows().size());
            }
        }));
        return flows.get();
    }

    Update startContinuous(String interval) {
        return start(PipelineSpec.Mode.Continuous, false, Map.of("pipelines.trigger.interval", interval), event -> {});
    }

    private Update start(
            PipelineSpec.Mode mode, boolean validateOnly, Map<String, String> configuration, Consumer<UpdateEvent> listener) {
        PipelineSpec spec = Json.MAPPER.convertValue(
                Map.of("mode", mode, "sources", List.of(Map.of("sql", sql)), "configuration", configuration),
                PipelineSpec.class);
        PipelineBundle pipeline = new PipelineBundle("bench", name, spec, Map.of(), Map.of(), Map.of(), List.of());
        UpdateRequest request = new UpdateRequest(
                UUID.randomUUID().toString(),
                1,
                "Manual",
                "",
                storage.toString(),
                pipeline,
                UpdateRequest.Selection.ALL,
                validateOnly,
                Map.of());
        return ENGINE.start(request, listener);
    }

    private static Report completed(Update update) {
        Report report = update.await();
        if (report.state() != UpdateState.Completed) {
            throw new IllegalStateException(report.message());
        }
        return report;
    }
}
