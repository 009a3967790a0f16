package dev.millrace.engine.python;

import dev.millrace.api.Api;
import dev.millrace.api.Durations;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.spark.JobExecutionStatus;
import org.apache.spark.SparkContext;

/** Ends a Python process that hangs. Time spent waiting for a Spark job of its own does not count. */
final class Watchdog implements AutoCloseable {
    static final String TIMEOUT = "millrace.python.timeout";

    /** How long code may go on once its update is stopping. */
    private static final Duration GRACE = Duration.ofSeconds(10);

    private static final Duration TICK = Duration.ofMillis(250);

    private final PythonProcess process;
    private final String timeout;
    private final BooleanSupplier stopping;
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1);

    Watchdog(PythonProcess process, String timeout, BooleanSupplier stopping) {
        this.process = process;
        this.timeout = timeout;
        this.stopping = stopping;
        timer.setRemoveOnCancelPolicy(true);
    }

    /** The setting, once it is known to be a duration. */
    static String timeout(Map<String, String> settings) {
        String text = settings.getOrDefault(TIMEOUT, "10m");
        if (!text.matches(Api.DURATION)) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "%s cannot be '%s'.".formatted(TIMEOUT, text),
                    "Write a time such as 90s, 30m or 2h.");
        }
        return text;
    }

    /** Runs a call into Python on this thread, to which Py4J also brings all that the call asks of Spark. */
    void watch(SparkContext spark, Place place, Runnable call) {
        Watch watch = new Watch(spark, place);
        spark.addJobTag(watch.tag);
        Future<?> ticks =
                timer.scheduleWithFixedDelay(watch::tick, TICK.toMillis(), TICK.toMillis(), TimeUnit.MILLISECONDS);
        try {
            call.run();
        } finally {
            ticks.cancel(false);
            spark.removeJobTag(watch.tag);
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private final class Watch {
        private final String tag = "millrace-python-" + UUID.randomUUID();
        private final SparkContext spark;
        private final Place place;
        private Duration idle = Duration.ZERO;
        private Duration exceeded = Duration.ZERO;
        private int lastJob = -1;

        Watch(SparkContext spark, Place place) {
            this.spark = spark;
            this.place = place;
        }

        void tick() {
            int[] jobs = spark.statusTracker().getJobIdsForTag(tag);
            int latest = Arrays.stream(jobs).max().orElse(-1);
            idle = latest > lastJob || Arrays.stream(jobs).anyMatch(this::runs) ? Duration.ZERO : idle.plus(TICK);
            lastJob = Math.max(lastJob, latest);
            exceeded = stopping.getAsBoolean() ? exceeded.plus(TICK) : Duration.ZERO;
            if (exceeded.compareTo(GRACE) > 0) {
                spark.cancelJobsWithTag(tag);
                process.kill(
                        new Problem(
                                Reason.TimedOut,
                                "The Python code still ran when the update stopped.",
                                "Run it again.",
                                place),
                        false);
            } else if (idle.compareTo(Durations.parse(timeout)) > 0) {
                process.kill(
                        new Problem(
                                Reason.TimedOut,
                                "The Python code has run for %s without a Spark job, and was stopped here."
                                        .formatted(timeout),
                                "Look for an endless loop or a request without a timeout. If it needs longer, raise the setting "
                                        + TIMEOUT + ".",
                                place),
                        true);
            }
        }

        private boolean runs(int job) {
            return spark.statusTracker().getJobInfo(job).exists(info -> info.status() == JobExecutionStatus.RUNNING);
        }
    }
}
