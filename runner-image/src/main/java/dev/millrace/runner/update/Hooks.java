package dev.millrace.runner.update;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.definition.EventHook;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.function.Consumer;

/** Tells a pipeline's event hooks of its events, one at a time, on a thread that no flow waits for. */
final class Hooks implements Consumer<Event>, AutoCloseable {
    /** Past this backlog the oldest events are dropped. */
    private static final int MOST_WAITING = 10_000;

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final EventRecords records;
    private final BlockingQueue<Optional<String>> waiting = new LinkedBlockingDeque<>(MOST_WAITING);
    private final CountDownLatch done = new CountDownLatch(1);
    private volatile boolean listening = true;
    private boolean started;

    Hooks(UpdateRequest request) {
        this.records = new EventRecords(request);
    }

    /** The hooks also get the events that came before their code had run. */
    void start(List<EventHook> hooks, Consumer<Problem> warnings) {
        started = !hooks.isEmpty();
        listening = started;
        if (started) {
            Threads.start("hooks", () -> serve(hooks, warnings));
        }
    }

    @Override
    public void accept(Event event) {
        if (listening) {
            records.of(event).forEach(record -> add(Optional.of(record.toString())));
        }
    }

    /** Waits a bounded time for the hooks to catch up. */
    @Override
    public void close() {
        if (started) {
            add(Optional.empty());
            boolean unused = Uninterruptibles.awaitUninterruptibly(done, PATIENCE);
            waiting.clear();
            add(Optional.empty());
        }
    }

    private void add(Optional<String> event) {
        while (!waiting.offer(event)) {
            waiting.poll();
        }
    }

    private void serve(List<EventHook> hooks, Consumer<Problem> warnings) {
        int[] failures = new int[hooks.size()];
        for (Optional<String> event = next(); event.isPresent(); event = next()) {
            for (int i = 0; i < hooks.size(); i++) {
                EventHook hook = hooks.get(i);
                int allowed = Objects.requireNonNullElse(hook.allowedFailures(), Integer.MAX_VALUE);
                try {
                    if (failures[i] <= allowed) {
                        hook.function().accept(event.get());
                        failures[i] = 0;
                    }
                } catch (ProblemException e) {
                    failures[i]++;
                    // The report keeps every distinct warning, and a hook may fail on every event for months.
                    if (failures[i] == 1 || failures[i] > allowed) {
                        warnings.accept(failure(hook, e, failures[i] > allowed));
                    }
                }
            }
        }
        done.countDown();
    }

    private Optional<String> next() {
        return Uninterruptibles.takeUninterruptibly(waiting);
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
