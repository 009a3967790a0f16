package dev.millrace.engine.maintenance;

import java.time.Duration;
import java.time.Instant;

/**
 * When a table was last maintained, and so what is due. This is a stored format; times are milliseconds since 1970.
 *
 * @param optimizedVersion the table's version after the last OPTIMIZE, and {@code optimizedFiles} its number of files
 * @param failedAt the last failure, after which maintenance pauses
 */
record LastMaintenance(long optimizedAt, long optimizedVersion, long optimizedFiles, long vacuumedAt, long failedAt) {
    static final LastMaintenance NEVER = new LastMaintenance(0, -1, 0, 0, 0);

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

    LastMaintenance optimized(Instant now, long version, long files) {
        return new LastMaintenance(now.toEpochMilli(), version, files, vacuumedAt, failedAt);
    }

    LastMaintenance vacuumed(Instant now) {
        return new LastMaintenance(optimizedAt, optimizedVersion, optimizedFiles, now.toEpochMilli(), failedAt);
    }

    LastMaintenance failed(Instant now) {
        return new LastMaintenance(optimizedAt, optimizedVersion, optimizedFiles, vacuumedAt, now.toEpochMilli());
    }

    private static boolean passed(Duration span, long since, Instant now) {
        return now.toEpochMilli() - since >= span.toMillis();
    }
}
