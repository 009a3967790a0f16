package dev.millrace.engine.maintenance.internal;

import java.time.Duration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.TruncationGranularity$;
import scala.Option;

/** Delta's clean-up of a table's log, with a retention of the caller's choice. */
public final class ExpiredCommits {
    private final DeltaLog log;
    private final Snapshot snapshot;

    public ExpiredCommits(SparkSession spark, Path table) {
        this.log = DeltaLog.forTable(spark, table);
        this.snapshot = log.unsafeVolatileSnapshot();
    }

    /** The table's own. */
    public Duration retention() {
        return Duration.ofMillis(log.deltaRetentionMillis(snapshot.metadata()));
    }

    /** Deletes the commits that are older than this and come before a checkpoint, so that every later version stays readable. */
    public void delete(Duration retention) {
        log.cleanUpExpiredLogs(
                snapshot, Option.empty(), Option.apply(retention.toMillis()), TruncationGranularity$.MODULE$.DAY());
    }
}
