package dev.millrace.runner.driver;

import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The updates of one driver pod, and the end of its life.
 *
 * <p>One update at a time has the pod: it is the one that the termination message speaks of. Updates that only
 * validate may run beside it.
 */
final class Driver {
    private static final int REMEMBERED_UPDATES = 100;
    private static final Problem LOST = new Problem(
            Reason.DriverLost,
            "The driver was stopped before the update ended.",
            "Nothing is lost: the next attempt resumes from the last commit. The pod's Events say what stopped it.",
            null);

    enum Acceptance {
        ACCEPTED,
        BUSY,
        STOPPING
    }

    private final Run.Starter starter;
    private final TerminationMessage terminationMessage;
    private final Map<String, Attempt> known = new LinkedHashMap<>();
    private final Map<String, Attempt> running = new HashMap<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final CountDownLatch shutdownRequested = new CountDownLatch(1);
    private final boolean reused;
    private @Nullable UpdateRequest holder;
    private boolean failed;

    Driver(Run.Starter starter, TerminationMessage terminationMessage, boolean reused) {
        this.reused = reused;
        this.starter = starter;
        this.terminationMessage = terminationMessage;
    }

    synchronized Acceptance submit(UpdateRequest request) {
        if (known.containsKey(request.id())) {
            return Acceptance.ACCEPTED;
        }
        if (closed.getCount() == 0) {
            return Acceptance.STOPPING;
        }
        if (holder != null && !holder.validateOnly() && !request.validateOnly()) {
            return Acceptance.BUSY;
        }
        var attempt = new Attempt(request, starter);
        if (holder == null || !request.validateOnly()) {
            // If the pod is killed now, the last update's result must not pass for this one's.
            terminationMessage.clear();
            holder = request;
        }
        known.put(request.id(), attempt);
        running.put(request.id(), attempt);
        var follower = new Thread(() -> follow(request, attempt), "millrace-follow");
        follower.setDaemon(true);
        follower.start();
        return Acceptance.ACCEPTED;
    }

    synchronized Optional<Attempt> find(String id) {
        return Optional.ofNullable(known.get(id));
    }

    /** Kubernetes shows a pod that exits with 0 as Completed, which it is not if the last update that had it failed. */
    synchronized int exitCode() {
        return failed ? 1 : 0;
    }

    void requestShutdown() {
        closed.countDown();
        shutdownRequested.countDown();
    }

    /** Returns once no further update will be taken. */
    void awaitClosing() throws InterruptedException {
        closed.await();
    }

    /** Gives the operator up to {@code timeout} to collect the result. */
    boolean awaitShutdownRequest(Duration timeout) throws InterruptedException {
        return shutdownRequested.await(timeout.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Cancels what runs, and waits up to {@code limit} for it to end. */
    void cancelAll(Duration limit) throws InterruptedException {
        awaitEnd(stopAll(Run::cancel), limit);
    }

    /** Fails what runs because the process is about to end, and waits up to {@code limit} for it. */
    void abandonAll(Duration limit) throws InterruptedException {
        List<Attempt> attempts;
        synchronized (this) {
            // Written first, since the kubelet may not wait for a clean stop.
            if (holder != null) {
                String id = holder.id();
                find(id).ifPresent(it ->
                        terminationMessage.write(id, Reports.failed(it.latest().report(), LOST)));
            }
            attempts = stopAll(run -> run.fail(LOST));
        }
        awaitEnd(attempts, limit);
    }

    /** Closes last: whoever waits for that goes on to cancel, and the first way of stopping a run decides its end. */
    private synchronized List<Attempt> stopAll(Consumer<Run> how) {
        List<Attempt> attempts = List.copyOf(running.values());
        attempts.forEach(attempt -> how.accept(attempt.run()));
        closed.countDown();
        return attempts;
    }

    private static void awaitEnd(List<Attempt> attempts, Duration limit) throws InterruptedException {
        Instant deadline = Instant.now().plus(limit);
        for (Attempt attempt : attempts) {
            attempt.awaitEnd(Duration.between(Instant.now(), deadline));
        }
    }

    private void follow(UpdateRequest request, Attempt attempt) {
        try {
            attempt.follow(report -> ended(request.id(), report));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void ended(String id, Report report) {
        if (holder != null && holder.id().equals(id)) {
            terminationMessage.write(id, report);
            failed = report.state() == UpdateState.Failed;
            holder = null;
        }
        known.keySet().stream()
                .filter(other -> !running.containsKey(other))
                .limit(Math.max(0, known.size() - REMEMBERED_UPDATES))
                .toList()
                .forEach(known::remove);
        running.remove(id);
        if (running.isEmpty() && !reused) {
            closed.countDown();
        }
    }
}
