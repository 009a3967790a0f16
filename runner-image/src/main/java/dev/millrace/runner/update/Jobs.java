package dev.millrace.runner.update;

import java.util.UUID;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;

/** The Spark jobs of one piece of work, which another thread can cancel. */
final class Jobs {
    private final SparkContext spark;
    private final String tag = "millrace-" + UUID.randomUUID();

    Jobs(SparkSession session) {
        this.spark = session.sparkContext();
    }

    /** Takes the jobs that this thread starts from now on, and names them in Spark's UI. */
    void claim(String description) {
        spark.clearJobTags();
        spark.addJobTag(tag);
        spark.setJobDescription(description);
    }

    void cancel() {
        if (!spark.isStopped()) {
            spark.cancelJobsWithTag(tag);
        }
    }
}
