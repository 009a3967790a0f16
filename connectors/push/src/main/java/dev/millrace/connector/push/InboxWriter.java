package dev.millrace.connector.push;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Stores the requests that arrive together as one segment, so that many small ones cost one write and one sync. */
public final class InboxWriter implements AutoCloseable {
    /** Bounds the files that the driver has to open, and keeps the times in their names apart. */
    private static final Duration SPACING = Duration.ofMillis(10);

    private record Waiting(Inbox.Request request, CompletableFuture<Void> stored) {}

    private final Inbox inbox;
    private final BlockingQueue<Waiting> queue = new LinkedBlockingQueue<>();
    private final Thread thread = new Thread(this::run, "millrace-inbox");

    public InboxWriter(Inbox inbox) {
        this.inbox = inbox;
        thread.setDaemon(true);
        thread.start();
    }

    /** Completes once the rows are durable. If it fails, they may have been stored or not. */
    public CompletableFuture<Void> add(Inbox.Request request) {
        Waiting waiting = new Waiting(request, new CompletableFuture<>());
        queue.add(waiting);
        return waiting.stored();
    }

    private void run() {
        try {
            while (true) {
                List<Waiting> group = new ArrayList<>(List.of(queue.take()));
                long next = System.nanoTime() + SPACING.toNanos();
                queue.drainTo(group);
                store(group);
                TimeUnit.NANOSECONDS.sleep(next - System.nanoTime());
            }
        } catch (InterruptedException e) {
            queue.forEach(waiting -> waiting.stored().cancel(false));
        }
    }

    private void store(List<Waiting> group) {
        try {
            inbox.add(group.stream().map(Waiting::request).toList());
            group.forEach(waiting -> waiting.stored().complete(null));
        } catch (RuntimeException e) {
            group.forEach(waiting -> waiting.stored().completeExceptionally(e));
        }
    }

    @Override
    public void close() {
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread);
    }
}
