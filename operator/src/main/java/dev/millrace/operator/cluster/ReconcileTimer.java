package dev.millrace.operator.cluster;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The time of one reconciliation, and the earliest deadline in it that is still ahead. */
public final class ReconcileTimer {
    private final Instant now;
    private @Nullable Instant next;

    public ReconcileTimer(Instant now) {
        this.now = now;
    }

    public Instant now() {
        return now;
    }

    /** If the deadline has not passed, the Pipeline is reconciled again when it does, so no wait can be forgotten. */
    public boolean passed(Instant deadline) {
        if (deadline.isAfter(now)) {
            at(deadline);
            return false;
        }
        return true;
    }

    public boolean passed(String since, Duration length) {
        return passed(Instant.parse(since).plus(length));
    }

    public void in(Duration delay) {
        at(now.plus(delay));
    }

    public void again() {
        at(now);
    }

    public void at(Instant time) {
        if (next == null || time.isBefore(next)) {
            next = time;
        }
    }

    public Optional<Duration> delay(Instant from) {
        return Optional.ofNullable(next)
                .map(time -> Duration.ofMillis(
                        Math.max(0, Duration.between(from, time).toMillis()) + 1));
    }
}
