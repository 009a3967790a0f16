package dev.millrace.operator.trigger;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.millrace.api.Durations;
import dev.millrace.api.ScheduleSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The times at which a Pipeline asks for an update. */
interface Schedule {
    /** The first tick that is later than {@code after}. */
    Optional<Instant> next(Instant after);

    /** Differs whenever the ticks do. */
    String describe();

    static Schedule of(ScheduleSpec spec, Instant created) {
        String cron = spec.cron();
        return cron == null
                ? new Every(requireNonNull(spec.every()), created)
                : new CronSchedule(cron, requireNonNullElse(spec.timeZone(), "UTC"));
    }

    record Every(String length, Instant origin) implements Schedule {
        @Override
        public Optional<Instant> next(Instant after) {
            var period = Durations.parse(length);
            long elapsed = Math.max(0, Duration.between(origin, after).dividedBy(period));
            return Optional.of(origin.plus(period.multipliedBy(elapsed + 1)));
        }

        @Override
        public String describe() {
            return "every " + length;
        }
    }
}
