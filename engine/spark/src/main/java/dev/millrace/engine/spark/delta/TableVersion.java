package dev.millrace.engine.spark.delta;

import dev.millrace.engine.model.Policy;
import dev.millrace.engine.spark.Scala;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.VersionChecksum;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddCDCFile;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.CommitInfo;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.actions.RemoveFile;
import org.apache.spark.sql.delta.actions.SetTransaction;
import org.apache.spark.sql.delta.skipping.clustering.ClusteredTableUtils;
import org.apache.spark.sql.delta.skipping.clustering.ClusteringColumnInfo;
import org.apache.spark.sql.delta.sources.DeltaSource;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** One version of a Delta table. Reading it starts no Spark job as long as the table has its checksum file. */
public final class TableVersion {
    public static final String CHANGE_FEED = "delta.enableChangeDataFeed";

    private final Snapshot snapshot;

    TableVersion(Snapshot snapshot) {
        this.snapshot = snapshot;
    }

    public static Optional<TableVersion> at(SparkSession spark, Path folder) {
        return of(DeltaLog.forTable(spark, folder).update(false, Option.empty(), Option.empty()));
    }

    static Optional<TableVersion> of(Snapshot snapshot) {
        return snapshot.version() < 0 ? Optional.empty() : Optional.of(new TableVersion(snapshot));
    }

    public long version() {
        return snapshot.version();
    }

    public TableVersion asOf(long version) {
        return new TableVersion(snapshot.deltaLog().getSnapshotAt(version, Option.empty(), Option.empty(), false));
    }

    public StructType schema() {
        return snapshot.metadata().schema();
    }

    /** The property's value, or empty text. */
    public String property(String key) {
        return Scala.optional(snapshot.metadata().configuration().get(key)).orElse("");
    }

    /** Throws if it cannot be understood, naming the table as given. */
    public Policy policy(String name) {
        return Policy.of(Scala.javaMap(snapshot.metadata().configuration()), name);
    }

    public TableLayout layout() {
        Metadata metadata = snapshot.metadata();
        List<String> clusterBy =
                isClustered() ? Scala.list(ClusteringColumnInfo.extractLogicalNames(snapshot)) : List.of();
        return new TableLayout(
                schema(),
                Scala.list(metadata.partitionColumns()),
                clusterBy,
                metadata.description(),
                Scala.javaMap(metadata.configuration()));
    }

    /** Delta's transaction identifiers: numbers that are committed together with rows. */
    public Map<String, Long> marks() {
        // The snapshot's own list costs a Spark job.
        return Scala.list(Scala.optional(snapshot.checksumOpt().flatMap(VersionChecksum::setTransactions))
                        .orElseGet(snapshot::setTransactions))
                .stream()
                .collect(Collectors.toMap(SetTransaction::appId, SetTransaction::version));
    }

    public boolean hasChangeFeed() {
        return property(CHANGE_FEED).equalsIgnoreCase("true");
    }

    public long bytes() {
        // The snapshot's own sum costs Spark jobs, and so does sizeInBytesIfKnown.
        return Scala.optional(snapshot.checksumOpt())
                .map(VersionChecksum::tableSizeBytes)
                .orElseGet(snapshot::sizeInBytes);
    }

    /** Empty if the log does not tell. */
    public Optional<TableChanges> changesSince(long version) {
        return TableChanges.between(version, snapshot);
    }

    /** The rows of this version, whatever is committed before they are read. */
    public Dataset<Row> rows(SparkSession spark) {
        return filesInChecksum()
                .map(this::rowsOf)
                .orElseGet(() -> spark.baseRelationToDataFrame(snapshot.deltaLog()
                        .createRelation(Scala.seq(List.of()), Option.apply(snapshot), Option.empty(), true)));
    }

    /** The checksum file lists the files of a table that has few. To list them from the log takes several Spark jobs. */
    Optional<List<AddFile>> filesInChecksum() {
        return Scala.optional(snapshot.checksumOpt().flatMap(VersionChecksum::allFiles))
                .map(Scala::list);
    }

    Dataset<Row> rowsOf(List<AddFile> files) {
        return snapshot.deltaLog().createDataFrame(snapshot, Scala.seq(files), false, Option.empty());
    }

    /** The first version that was committed at or after this time, which may be yet to come. */
    public long firstVersionFrom(SparkSession spark, Instant time) {
        return DeltaSource.getStartingVersionFromTimestamp(
                spark, snapshot.deltaLog(), Option.empty(), Timestamp.from(time), true);
    }

    /** What a stream knows the table by. */
    public String id() {
        return snapshot.metadata().id();
    }

    public Instant created() {
        return Instant.ofEpochMilli(
                (Long) Scala.optional(snapshot.metadata().createdTime()).orElse(0L));
    }

    public long files() {
        // The snapshot's own count costs Spark jobs, and so does numOfFilesIfKnown.
        return Scala.optional(snapshot.checksumOpt())
                .map(VersionChecksum::numFiles)
                .orElseGet(snapshot::numOfFiles);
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
        var commits = snapshot.deltaLog().getChanges(expected, Option.empty(), false);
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

    /** Whether a commit from the first on has deleted or changed rows that the table had at the second, as far as the log tells. */
    public boolean hasRemovedRows(long first, long read) {
        Set<String> unread = new HashSet<>();
        var commits = snapshot.deltaLog().getChanges(first, Option.empty(), false);
        while (commits.hasNext()) {
            var commit = commits.next();
            List<FileAction> files = Scala.list(commit._2()).stream()
                    .filter(action -> action instanceof FileAction file && file.dataChange())
                    .map(FileAction.class::cast)
                    .toList();
            if (files.stream().anyMatch(file -> file instanceof RemoveFile && !unread.contains(file.path()))) {
                return true;
            } else if ((Long) commit._1() > read) {
                files.forEach(file -> unread.add(file.path()));
            }
        }
        return false;
    }

    public Configuration hadoop() {
        return snapshot.deltaLog().newDeltaHadoopConf();
    }
}
