package dev.millrace.engine.spark;

import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.scheduler.TaskSchedulerImpl;

/** Asks Spark's scheduler itself. Its status tracker lags, and counts a failed job's tasks as gone before they are. */
final class RunningTasks {
    private RunningTasks() {}

    public static boolean anyWithTag(SparkContext spark, String tag) {
        return !spark.isStopped()
                && spark.taskScheduler() instanceof TaskSchedulerImpl scheduler
                && scheduler.taskIdToTaskSetManager().values().stream()
                        .anyMatch(tasks -> tasks.taskSet()
                                .properties()
                                .getProperty(SparkContext$.MODULE$.SPARK_JOB_TAGS(), "")
                                .contains(tag));
    }
}
