package dev.millrace.operator.settings;

import java.time.Duration;

/**
 * Every wait that no Pipeline sets.
 *
 * @param quiet how long a definition must stand still before it is taken, in production
 * @param developmentQuiet the same in development, where a person is waiting
 * @param progress the least time between two writes of counts to status
 * @param poll how often to look at what no watch reports, such as room in a quota
 * @param silence how long a driver may fail to answer
 * @param stop how long a driver may take to stop an update, or to exit, when asked
 * @param stuck how long past its grace period a deleted pod counts as stuck
 * @param healthy how long a continuous update must run for its backoff to start over
 * @param deletion how long the finalizer tries to delete data
 */
public record Timing(
        Duration quiet,
        Duration developmentQuiet,
        Duration progress,
        Duration poll,
        Duration silence,
        Duration stop,
        Duration stuck,
        Duration healthy,
        Duration deletion,
        Duration retryInitial,
        Duration retryMax) {

    public static Timing standard(Duration retryInitial, Duration retryMax) {
        return new Timing(
                Duration.ofSeconds(2),
                Duration.ofMillis(250),
                Duration.ofSeconds(5),
                Duration.ofSeconds(5),
                Duration.ofMinutes(2),
                Duration.ofMinutes(2),
                Duration.ofSeconds(30),
                Duration.ofMinutes(1),
                Duration.ofMinutes(10),
                retryInitial,
                retryMax);
    }

    /** The wait after that many failures in a row. */
    public Duration backoff(int failures) {
        Duration doubled = retryInitial.multipliedBy(1L << Math.min(failures - 1, 30));
        return doubled.compareTo(retryMax) < 0 ? doubled : retryMax;
    }
}
