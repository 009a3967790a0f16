package dev.millrace.engine.storage;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.millrace.engine.storage.LeaseFiles.Holder;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The right to write a pipeline's tables and state, held by one process at a time.
 *
 * <p>With the term of 60 s, a holder renews every 10 s and gives up 40 s after the start of its last good renewal, by
 * its own monotonic clock. A rival takes over no sooner than 60 s after that renewal, by the storage's clock. So no two
 * clocks need to show the same time. A holder that was frozen past all this is stopped by {@link #check}.
 */
public final class Lease implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
    private static final Duration TERM = Duration.ofSeconds(60);

    private final LeaseFiles stored;
    private final String pipeline;
    private final Duration term;
    private final LivenessLock liveness;
    private final Consumer<Problem> onLost;
    private final AtomicReference<@Nullable Problem> lost = new AtomicReference<>();
    private final CountDownLatch ended = new CountDownLatch(1);
    private final Thread renewer = new Thread(this::renewUntilEnded, "lease-renewer");
    private volatile Holder holder;
    private volatile long renewedAt;

    private Lease(LeaseFiles stored, String pipeline, String owner, Consumer<Problem> onLost, Duration term) {
        this.stored = stored;
        this.pipeline = pipeline;
        this.term = term;
        this.onLost = onLost;
        Optional<Holder> previous = stored.previous();
        previous.filter(other -> !isFree(other, owner)).ifPresent(other -> {
            throw held(other);
        });
        this.liveness = new LivenessLock();
        this.holder = new Holder(
                previous.map(Holder::epoch).orElse(0L) + 1,
                liveness.token(),
                owner,
                ManagementFactory.getRuntimeMXBean().getName(),
                0,
                false);
        this.renewedAt = System.nanoTime();
        boolean won;
        try {
            won = stored.claim(holder);
        } catch (RuntimeException e) {
            // The file may have been written all the same.
            liveness.unlock();
            throw e;
        }
        if (!won) {
            liveness.unlock();
            LivenessLock.forget(holder.token());
            throw held(stored.previous().orElse(holder));
        }
        previous.map(Holder::token).ifPresent(LivenessLock::forget);
    }

    /**
     * Takes the lease, or throws LeaseHeld.
     *
     * @param owner if not empty, the caller vouches that any earlier holder with this owner has stopped
     * @param onLost called at most once, on any thread, when the lease is lost
     */
    public static Lease acquire(Storage storage, PipelineFolder folder, String owner, Consumer<Problem> onLost) {
        return acquire(storage, folder, owner, onLost, TERM);
    }

    static Lease acquire(
            Storage storage, PipelineFolder folder, String owner, Consumer<Problem> onLost, Duration term) {
        var lease = new Lease(new LeaseFiles(storage.files(), folder.lease()), folder.id(), owner, onLost, term);
        // A renewal can hang on the storage, so the deadline has a thread of its own.
        for (Thread thread : new Thread[] {lease.renewer, new Thread(lease::watchDeadline, "lease-deadline")}) {
            thread.setDaemon(true);
            thread.start();
        }
        return lease;
    }

    /** Looks at the storage, and throws LeaseLost unless this is still the holder. Call it before each commit. */
    public void check() {
        if (ended.getCount() > 0) {
            Optional<Holder> current = stored.current();
            if (!isOurs(current)) {
                lose(current.map(other -> "it was taken by " + describe(other)).orElse("its file was deleted"));
            } else if (nanosLeft() <= 0) {
                expire();
            }
        }
        Problem problem = lost.get();
        if (problem != null || ended.getCount() == 0) {
            throw new ProblemException(problem != null ? problem : lostBecause("it was released"));
        }
    }

    /** Lets the next run start at once. If the storage cannot be told, that holds only on this machine. */
    @Override
    public void close() {
        ended.countDown();
        // An interrupted caller would fail every request to S3, and leave the lease held for a term.
        boolean interrupted = Thread.interrupted();
        try {
            // A renewal that landed after the release would take it back.
            renewer.join(renewalPeriod().toMillis());
            if (isOurs(stored.current())) {
                stored.release(holder);
            }
            LivenessLock.forget(holder.token());
        } catch (InterruptedException e) {
            interrupted = true;
        } catch (ProblemException e) {
            LOG.warn("The lease of {} was not released, and will expire: {}", pipeline, e.getMessage());
        } finally {
            liveness.unlock();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private boolean isFree(Holder other, String owner) {
        return stored.isReleased(other)
                || (!owner.isEmpty() && owner.equals(other.owner()))
                || LivenessLock.hasDied(other.token())
                || hasExpired(other);
    }

    /**
     * On a volume the storage's clock may be that of whichever node wrote, and any clock can be set. So a lease that
     * looks old is still watched for two renewals, and one dated in the future for a whole term.
     */
    private boolean hasExpired(Holder other) {
        Duration silence = stored.silence(other);
        boolean inFuture = silence.plus(renewalPeriod()).isNegative();
        if (!inFuture && silence.compareTo(term) < 0) {
            return false;
        }
        long until = System.nanoTime() + (inFuture ? term : renewalPeriod().multipliedBy(2)).toNanos();
        try {
            while (stored.current().equals(Optional.of(other))) {
                if (until - System.nanoTime() <= 0) {
                    return true;
                }
                NANOSECONDS.sleep(renewalPeriod().toNanos() / 10);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return false;
    }

    private void renewUntilEnded() {
        while (!endsWithin(renewalPeriod().toNanos())) {
            try {
                long started = System.nanoTime();
                check();
                holder = holder.renewed();
                stored.update(holder);
                renewedAt = started;
            } catch (RuntimeException e) {
                if (ended.getCount() > 0) {
                    LOG.warn("The lease of {} was not renewed: {}", pipeline, e.getMessage());
                }
            }
        }
    }

    private void watchDeadline() {
        while (!endsWithin(nanosLeft())) {
            if (nanosLeft() <= 0) {
                expire();
            }
        }
    }

    private boolean endsWithin(long nanos) {
        try {
            return ended.await(nanos, NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        }
    }

    private boolean isOurs(Optional<Holder> current) {
        return current.filter(other -> other.token().equals(holder.token())).isPresent();
    }

    private Duration renewalPeriod() {
        return term.dividedBy(6);
    }

    private Duration timeout() {
        return renewalPeriod().multipliedBy(4);
    }

    private long nanosLeft() {
        return renewedAt + timeout().toNanos() - System.nanoTime();
    }

    private void expire() {
        lose("it could not be renewed for %d s".formatted(timeout().toSeconds()));
    }

    private void lose(String cause) {
        Problem problem = lostBecause(cause);
        if (ended.getCount() > 0 && lost.compareAndSet(null, problem)) {
            ended.countDown();
            onLost.accept(problem);
        }
    }

    private Problem lostBecause(String cause) {
        return new Problem(
                Reason.LeaseLost,
                "This run no longer holds the lease of pipeline %s: %s.".formatted(pipeline, cause),
                "Check that the storage can be reached and that the pipeline runs nowhere else, then run it again.",
                null);
    }

    private ProblemException held(Holder other) {
        return new ProblemException(
                Reason.LeaseHeld,
                "Pipeline %s is already running: its lease is held by %s.".formatted(pipeline, describe(other)),
                "Wait for that run to end, or stop it. If it has died, the lease is free %d s after its last renewal."
                        .formatted(term.toSeconds()));
    }

    private static String describe(Holder holder) {
        return "process " + holder.process() + (holder.owner().isEmpty() ? "" : " for " + holder.owner());
    }
}
