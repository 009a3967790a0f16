package dev.millrace.engine.observability;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.millrace.engine.spark.Threads;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.function.Consumer;

/** Hands messages to a receiver one at a time, on a thread that no flow waits for. */
final class BackgroundQueue<T> {
    /** Past this backlog the oldest are dropped. */
    private static final int MOST_WAITING = 10_000;

    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final BlockingQueue<Optional<T>> waiting = new LinkedBlockingDeque<>(MOST_WAITING);
    private final CountDownLatch done = new CountDownLatch(1);
    private boolean started;

    /** The receiver also gets what came before. */
    void start(String name, Consumer<T> receiver) {
        started = true;
        Threads.start(name, () -> {
            for (Optional<T> next = take(); next.isPresent(); next = take()) {
                receiver.accept(next.get());
            }
            done.countDown();
        });
    }

    void post(T message) {
        add(Optional.of(message));
    }

    /** Waits a bounded time for the receiver to catch up. */
    void close() {
        if (started) {
            add(Optional.empty());
            boolean unused = Uninterruptibles.awaitUninterruptibly(done, TIMEOUT);
            waiting.clear();
            add(Optional.empty());
        }
    }

    private void add(Optional<T> message) {
        while (!waiting.offer(message)) {
            waiting.poll();
        }
    }

    private Optional<T> take() {
        return Uninterruptibles.takeUninterruptibly(waiting);
    }
}
