package dev.millrace.engine.observability;

import dev.millrace.engine.graph.FlowId;
import dev.millrace.engine.model.EventHook;
import dev.millrace.engine.table.quality.Counts;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.report.Technique;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Tells a pipeline's event hooks of its events. They often pass them on, so they get no row values. */
final class EventHooks implements Consumer<UpdateEvent> {
    private final EventRecords records;
    private final BackgroundQueue<String> queue = new BackgroundQueue<>();
    private final Map<FlowId, Counts> told = new HashMap<>();
    private volatile boolean listening = true;

    EventHooks(UpdateRequest request) {
        this.records = new EventRecords(request, false);
    }

    /** The hooks also get the events that came before their code had run. */
    void start(List<EventHook> hooks, Consumer<Problem> warnings) {
        listening = !hooks.isEmpty();
        if (listening) {
            int[] failures = new int[hooks.size()];
            queue.start("hooks", event -> serve(event, hooks, failures, warnings));
        }
    }

    @Override
    public void accept(UpdateEvent event) {
        if (listening) {
            records.of(event).forEach(record -> queue.post(record.toString()));
            if (event instanceof UpdateEvent.FlowProgressed progressed) {
                progress(progressed);
            }
        }
    }

    /** Readers add these up, so each has only what is new since the last. */
    private void progress(UpdateEvent.FlowProgressed event) {
        Counts last = Objects.requireNonNullElse(told.put(event.flow(), event.total()), Counts.NONE);
        if (!last.equals(event.total())) {
            Counts added = event.technique() == Technique.Recompute
                    ? event.total()
                    : event.total().minus(last);
            queue.post(records.counts(event.flow(), added).toString());
        }
    }

    void close() {
        queue.close();
    }

    private static void serve(String event, List<EventHook> hooks, int[] failures, Consumer<Problem> warnings) {
        for (int i = 0; i < hooks.size(); i++) {
            EventHook hook = hooks.get(i);
            int allowed = Objects.requireNonNullElse(hook.allowedFailures(), Integer.MAX_VALUE);
            try {
                if (failures[i] <= allowed) {
                    hook.function().accept(event);
                    failures[i] = 0;
                }
            } catch (ProblemException e) {
                failures[i]++;
                // A hook may fail on every event for months, and would push all other warnings out.
                if (failures[i] == 1 || failures[i] > allowed) {
                    warnings.accept(failure(hook, e, failures[i] > allowed));
                }
            }
        }
    }

    private static Problem failure(EventHook hook, ProblemException error, boolean last) {
        return new Problem(
                Reason.HookFailed,
                "The event hook %s failed%s. %s"
                        .formatted(
                                hook.name(),
                                last ? ", and is off until the next update" : "",
                                error.problem().message()),
                "The update goes on. Correct the hook.",
                error.problem().place());
    }
}
