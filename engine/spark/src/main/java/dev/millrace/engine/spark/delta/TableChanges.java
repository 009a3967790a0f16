package dev.millrace.engine.spark.delta;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.millrace.engine.spark.Scala;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddCDCFile;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.CommitInfo;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.actions.RemoveFile;
import org.apache.spark.sql.delta.commands.cdc.CDCReader;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/**
 * The rows that have come to a table and gone from it since some version, by its log. A commit with change files gives
 * their rows. Any other gives all rows of the files that it adds and removes. Compaction gives none.
 */
public final class TableChanges {
    private record FileId(String path, @Nullable DeletionVectorDescriptor deleted) {}

    /** @param times how much more often it was added than removed */
    private record Moved(AddFile file, int times) {}

    private final Snapshot snapshot;
    private final Map<FileId, Moved> moved = new LinkedHashMap<>();
    private final List<Tuple2<Object, Seq<Action>>> fed = new ArrayList<>();
    private long firstChange = -1;
    private long feedBytes;
    private boolean cloned;

    private TableChanges(Snapshot snapshot) {
        this.snapshot = snapshot;
    }

    /** Starts no job. Empty if the log no longer has every commit after that version, or does not tell what one did. */
    static Optional<TableChanges> between(long version, Snapshot snapshot) {
        TableChanges changes = new TableChanges(snapshot);
        long reached = version;
        if (version < snapshot.version()) {
            var commits = snapshot.deltaLog().getChanges(version + 1, snapshot.version(), Option.empty(), false);
            while (commits.hasNext()) {
                var commit = commits.next();
                if ((Long) commit._1() != ++reached) {
                    return Optional.empty();
                }
                changes.take(reached, Scala.list(commit._2()));
            }
        }
        return reached == snapshot.version() && changes.isReadable() ? Optional.of(changes) : Optional.empty();
    }

    private void take(long version, List<Action> actions) {
        List<FileAction> files = actions.stream()
                .filter(action -> action instanceof FileAction file && file.dataChange())
                .map(FileAction.class::cast)
                .toList();
        if (files.isEmpty()) {
            return;
        }
        firstChange = firstChange < 0 ? version : firstChange;
        cloned |= actions.stream()
                .anyMatch(action -> action instanceof CommitInfo info && "CLONE".equals(info.operation()));
        List<Action> feed =
                actions.stream().filter(AddCDCFile.class::isInstance).toList();
        if (!feed.isEmpty()) {
            fed.add(new Tuple2<>(version, Scala.seq(feed)));
            feedBytes +=
                    feed.stream().mapToLong(file -> ((AddCDCFile) file).size()).sum();
            return;
        }
        for (FileAction file : files) {
            moved.merge(
                    new FileId(file.path(), file.deletionVector()),
                    file instanceof AddFile added ? new Moved(added, 1) : new Moved(readable((RemoveFile) file), -1),
                    (a, b) -> a.times() + b.times() == 0 ? null : new Moved(a.file(), a.times() + b.times()));
        }
    }

    private static AddFile readable(RemoveFile file) {
        return new AddFile(
                file.path(),
                file.partitionValues(),
                file.getFileSize(),
                0,
                true,
                file.stats(),
                file.tags(),
                file.deletionVector(),
                file.baseRowId(),
                file.defaultRowCommitVersion(),
                Option.empty(),
                Option.empty(),
                Option.empty());
    }

    /**
     * A clone adds files that the table may already have, and a restore may add one again that was only compacted away.
     * Older writers leave out a removed file's size and partition.
     */
    private boolean isReadable() {
        return !cloned
                && moved.values().stream()
                        .allMatch(one -> Math.abs(one.times()) == 1
                                && one.file().size() > 0
                                && one.file().partitionValues() != null);
    }

    public boolean isEmpty() {
        return moved.isEmpty() && fed.isEmpty();
    }

    public boolean onlyAdds() {
        return files(-1).isEmpty() && fed.isEmpty();
    }

    /** The last version with the rows that the table had before. Its files are the least likely to be vacuumed. */
    public long lastVersionBefore() {
        return firstChange - 1;
    }

    public long bytes() {
        return feedBytes
                + moved.values().stream().mapToLong(one -> one.file().size()).sum();
    }

    /** The rows in parts, with 1 or -1 in a column of this name. The same row may come in one place and go in another. */
    public List<Dataset<Row>> rows(SparkSession spark, String sign) {
        List<Dataset<Row>> parts = new ArrayList<>();
        for (int times : List.of(1, -1)) {
            if (!files(times).isEmpty()) {
                parts.add(new TableVersion(snapshot).rowsOf(files(times)).withColumn(sign, lit(times)));
            }
        }
        if (!fed.isEmpty()) {
            Column goes = col(CDCReader.CDC_TYPE_COLUMN_NAME()).isin("delete", "update_preimage");
            parts.add(feed(spark).withColumn(sign, when(goes, -1).otherwise(1)));
        }
        return parts;
    }

    private List<AddFile> files(int times) {
        return moved.values().stream()
                .filter(one -> one.times() == times)
                .map(Moved::file)
                .toList();
    }

    private Dataset<Row> feed(SparkSession spark) {
        return CDCReader.changesToDF(
                        snapshot,
                        (Long) fed.get(0)._1(),
                        snapshot.version(),
                        Scala.seq(fed).iterator(),
                        spark,
                        Option.empty(),
                        false,
                        false,
                        Option.apply(snapshot))
                .fileChangeDf();
    }
}
