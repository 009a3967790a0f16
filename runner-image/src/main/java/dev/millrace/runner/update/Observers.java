package dev.millrace.runner.update;

import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Problem;
import dev.millrace.runner.definition.EventHook;
import dev.millrace.runner.graph.Graph;
import dev.millrace.runner.table.Writer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** All who record an update outside its report: the event log, the pipeline's hooks and a lineage server. */
final class Observers implements Consumer<Event> {
    private final UpdateRequest request;
    private final Hooks hooks;
    private final Journal journal;
    private volatile Optional<LineageFeed> lineage = Optional.empty();

    Observers(UpdateRequest request) {
        this.request = request;
        this.hooks = new Hooks(request);
        this.journal = new Journal(request);
    }

    void open(Writer writer, Map<String, String> settings, Consumer<Problem> warnings) {
        if (!request.validateOnly()) {
            journal.open(writer, warnings);
        }
        lineage = LineageFeed.of(request, writer, settings, warnings);
    }

    void startHooks(List<EventHook> declared, Consumer<Problem> warnings) {
        hooks.start(request.validateOnly() ? List.of() : declared, warnings);
    }

    void follow(Graph graph, Writer writer) {
        journal.follow(graph, writer);
    }

    @Override
    public void accept(Event event) {
        if (!request.validateOnly()) {
            journal.accept(event);
            hooks.accept(event);
            lineage.ifPresent(feed -> feed.accept(event));
        }
    }

    /** After the last event. Each waits a bounded time, and the event log comes last to have the warnings of the others. */
    void close() {
        hooks.close();
        lineage.ifPresent(LineageFeed::close);
        journal.close();
    }
}
