package dev.millrace.runner.spark.delta;

import dev.millrace.runner.spark.Scala;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.VersionChecksum;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddCDCFile;
import org.apache.spark.sql.delta.actions.CommitInfo;
import org.apache.spark.sql.delta.actions.RemoveFile;
import org.apache.spark.sql.delta.skipping.clustering.ClusteredTableUtils;
import scala.Option;

/** What maintenance needs to know of a table, from the log that Spark has cached. */
public final class TableLog {
    private final DeltaLog log;
    private final Snapshot snapshot;

    public TableLog(SparkSession spark, Path table) {
        log = DeltaLog.forTable((org.apache.spark.sql.classic.SparkSession) spark, table);
        snapshot = log.update(false, Option.empty(), Option.empty());
    }

    public Configuration hadoop() {
        return log.newDeltaHadoopConf();
    }

    /** Negative if there is no table. */
    public long version() {
        return snapshot.version();
    }

    public long files() {
        // The snapshot's own count costs Spark jobs, and so does numOfFilesIfKnown.
        return Scala.optional(snapshot.checksumOpt())
                .map(VersionChecksum::numFiles)
                .orElseGet(snapshot::numOfFiles);
    }

    public Instant created() {
        return Instant.ofEpochMilli(Scala.optional(snapshot.metadata().createdTime())
                .map(Long.class::cast)
                .orElse(0L));
    }

    public Map<String, String> properties() {
        return Scala.javaMap(snapshot.metadata().configuration());
    }

    public boolean isClustered() {
        return ClusteredTableUtils.isSupported(snapshot.protocol());
    }

    /** How long a removed file stays on storage. */
    public Duration retention() {
        return Duration.ofMillis(DeltaLog.tombstoneRetentionMillis(snapshot.metadata()));
    }

    /** Whether a file of this version or a later one was removed before that time, or the log no longer tells. */
    public boolean mayHaveRemoved(long version, Instant before) {
        long expected = version + 1;
        var commits = log.getChanges(expected, Option.empty(), false);
        while (commits.hasNext()) {
            var commit = commits.next();
            if ((Long) commit._1() != expected++) {
                return true;
            }
            List<Action> actions = Scala.list(commit._2());
            // The files of a change feed are never part of the table, so they count as removed when they are written.
            boolean feedsChanges = actions.stream().anyMatch(AddCDCFile.class::isInstance);
            for (Action action : actions) {
                if (feedsChanges && action instanceof CommitInfo info && info.getTimestamp() < before.toEpochMilli()) {
                    return true;
                }
                if (action instanceof RemoveFile removed && removed.delTimestamp() < before.toEpochMilli()) {
                    return true;
                }
            }
        }
        return false;
    }
}
