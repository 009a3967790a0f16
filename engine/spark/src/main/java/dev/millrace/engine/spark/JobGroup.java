package dev.millrace.engine.spark;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;

/** The Spark jobs of one piece of work, which another thread can cancel. */
public final class JobGroup {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration CHECK = Duration.ofMillis(20);

    private final SparkContext spark;
    private final String tag = "millrace-" + UUID.randomUUID();

    public JobGroup(SparkSession session) {
        this.spark = session.sparkContext();
    }

    /** Takes the jobs that this thread starts from now on, and names them in Spark's UI. */
    public void claim(String description) {
        spark.clearJobTags();
        spark.addJobTag(tag);
        spark.setJobDescription(description);
    }

    /** Spark reports a failed or canceled job at once, while its other tasks still write. Waits a bounded time for them. */
    public void awaitTasks() {
        Instant deadline = Instant.now().plus(TIMEOUT);
        while (areRunning() && Instant.now().isBefore(deadline)) {
            Uninterruptibles.sleepUninterruptibly(CHECK);
        }
    }

    public boolean areRunning() {
        return RunningTasks.anyWithTag(spark, tag);
    }

    public void cancel() {
        if (!spark.isStopped()) {
            spark.cancelJobsWithTag(tag);
        }
    }
}
