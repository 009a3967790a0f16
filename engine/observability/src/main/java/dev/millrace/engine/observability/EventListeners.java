package dev.millrace.engine.observability;

import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.model.EventHook;
import dev.millrace.engine.table.UpdateStorage;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** All who record an update outside its report: the event log, the pipeline's hooks and a lineage server. */
public final class EventListeners implements Consumer<UpdateEvent> {
    private final UpdateRequest request;
    private final EventHooks hooks;
    private final EventLogFeed journal;
    private volatile Optional<LineageFeed> lineage = Optional.empty();

    public EventListeners(UpdateRequest request) {
        this.request = request;
        this.hooks = new EventHooks(request);
        this.journal = new EventLogFeed(request);
    }

    public void open(UpdateStorage writer, Map<String, String> settings, Consumer<Problem> warnings) {
        if (!request.validateOnly()) {
            journal.open(writer, warnings);
        }
        lineage = LineageFeed.of(request, writer, settings, warnings);
    }

    public void startHooks(List<EventHook> declared, Consumer<Problem> warnings) {
        hooks.start(request.validateOnly() ? List.of() : declared, warnings);
    }

    public void follow(Graph graph, UpdateStorage writer) {
        journal.follow(graph, writer);
    }

    @Override
    public void accept(UpdateEvent event) {
        if (!request.validateOnly()) {
            journal.accept(event);
            hooks.accept(event);
            lineage.ifPresent(feed -> feed.accept(event));
        }
    }

    /** After the last event. Each waits a bounded time, and the event log comes last to have the warnings of the others. */
    public void close() {
        hooks.close();
        lineage.ifPresent(LineageFeed::close);
        journal.close();
    }
}
