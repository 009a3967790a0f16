package dev.millrace.operator.notification;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Delivers off the reconcile threads. Each receiver has a queue of its own, which is served in order by at most one
 * thread, and by none while it waits to try again. So a dead receiver holds up only what is meant for it.
 */
final class Outbox implements AutoCloseable {
    static final int MAX_WAITING = 100;
    private static final int MAX_THREADS = 128;

    interface Delivery {
        void attempt() throws DeliveryException, InterruptedException;

        void giveUp(String why);
    }

    private static final class Lane {
        final Queue<Delivery> waiting = new ArrayDeque<>();

        /** The latest delivery that found no room, for each sender. It is reported from the lane's own thread. */
        final Map<Object, Delivery> dropped = new HashMap<>();
    }

    private final List<Duration> retryWaits;
    private final Map<Object, Lane> lanes = new HashMap<>();
    private final ThreadPoolExecutor threads = new ThreadPoolExecutor(
            MAX_THREADS,
            MAX_THREADS,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new ThreadPoolExecutor.DiscardPolicy());

    Outbox(List<Duration> retryWaits) {
        this.retryWaits = retryWaits;
        threads.allowCoreThreadTimeOut(true);
    }

    /** Never waits. False if the receiver's queue has no room for it. */
    synchronized boolean add(Object receiver, Object sender, Delivery delivery) {
        var lane = lanes.get(receiver);
        if (lane == null) {
            lanes.put(receiver, new Lane());
            threads.execute(() -> deliver(receiver, delivery, 0));
        } else if (lane.waiting.size() < MAX_WAITING) {
            lane.waiting.add(delivery);
        } else {
            lane.dropped.put(sender, delivery);
            return false;
        }
        return true;
    }

    private void deliver(Object receiver, Delivery delivery, int retries) {
        boolean ended = true;
        try {
            delivery.attempt();
        } catch (DeliveryException e) {
            var leastWait = e.leastWait();
            if (leastWait.isPresent() && retries < retryWaits.size()) {
                ended = false;
                var wait = Collections.max(List.of(leastWait.get(), retryWaits.get(retries)));
                CompletableFuture.delayedExecutor(wait.toMillis(), TimeUnit.MILLISECONDS, threads)
                        .execute(() -> deliver(receiver, delivery, retries + 1));
            } else {
                delivery.giveUp(e.getMessage() + (retries == 0 ? "" : " It was tried " + (retries + 1) + " times."));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            // Its message may quote the Secret.
            delivery.giveUp("Sending ended with " + e.getClass().getName() + ". Check the Secret's values.");
        } finally {
            if (ended) {
                next(receiver)
                        .forEach(dropped -> dropped.giveUp(
                                MAX_WAITING + " others were waiting for the receiver. Check that it is up."));
            }
        }
    }

    /** Starts the receiver's next delivery, and gives those that were dropped meanwhile. */
    private synchronized List<Delivery> next(Object receiver) {
        var lane = lanes.getOrDefault(receiver, new Lane());
        var dropped = List.copyOf(lane.dropped.values());
        lane.dropped.clear();
        var delivery = lane.waiting.poll();
        if (delivery == null) {
            lanes.remove(receiver);
        } else {
            threads.execute(() -> deliver(receiver, delivery, 0));
        }
        return dropped;
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
