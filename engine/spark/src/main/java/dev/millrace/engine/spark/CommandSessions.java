package dev.millrace.engine.spark;

import org.apache.spark.sql.SparkSession;

/** Sessions in which to run commands on tables. */
public final class CommandSessions {
    private CommandSessions() {}

    /** A session with the same settings, whose own changes to them go no further. */
    public static SparkSession from(SparkSession spark) {
        SparkSession session = ((org.apache.spark.sql.classic.SparkSession) spark).cloneSession();
        // VACUUM lists with exactly this many tasks, and the default of 10,000 takes minutes for the smallest table.
        session.conf()
                .set(
                        "spark.sql.sources.parallelPartitionDiscovery.parallelism",
                        4L * spark.sparkContext().defaultParallelism());
        return session;
    }
}
