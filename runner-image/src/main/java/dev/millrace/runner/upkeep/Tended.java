package dev.millrace.runner.upkeep;

import java.time.Duration;
import java.time.Instant;

/**
 * When a table was last maintained, and so what is due. This is a stored format; times are milliseconds since 1970.
 *
 * @param optimizedVersion the table's version after the last OPTIMIZE, and {@code optimizedFiles} its number of files
 * @param failedAt the last failure, after which maintenance pauses
 */
record Tended(long optimizedAt, long optimizedVersion, long optimizedFiles, long vacuumedAt, long failedAt) {
    static final Tended NEVER = new Tended(0, -1, 0, 0, 0);

    private static final int MANY_FILES = 50;
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration DAY = Duration.ofDays(1);

    boolean isPaused(Instant now) {
        return !passed(HOUR, failedAt, now);
    }

    /** @param pause the least time between two that many new files call for */
    boolean needsOptimize(Instant now, Instant created, long version, long files, Duration pause) {
        if (version == optimizedVersion || files < 2) {
            return false;
        }
        return passed(DAY, Math.max(optimizedAt, created.toEpochMilli()), now)
                || (files - optimizedFiles >= MANY_FILES && passed(pause, optimizedAt, now));
    }

    boolean needsVacuum(Instant now, Instant created, Duration retention) {
        return passed(retention, created.toEpochMilli(), now) && passed(DAY, vacuumedAt, now);
    }

    Tended optimized(Instant now, long version, long files) {
        return new Tended(now.toEpochMilli(), version, files, vacuumedAt, failedAt);
    }

    Tended vacuumed(Instant now) {
        return new Tended(optimizedAt, optimizedVersion, optimizedFiles, now.toEpochMilli(), failedAt);
    }

    Tended failed(Instant now) {
        return new Tended(optimizedAt, optimizedVersion, optimizedFiles, vacuumedAt, now.toEpochMilli());
    }

    private static boolean passed(Duration span, long since, Instant now) {
        return now.toEpochMilli() - since >= span.toMillis();
    }
}
