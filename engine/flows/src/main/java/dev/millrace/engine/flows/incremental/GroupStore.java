package dev.millrace.engine.flows.incremental;

import dev.millrace.engine.flows.incremental.internal.Step;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.engine.table.UpdateStorage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The groups of a view's groupings, as Parquet beside the view. A folder is written once, under a random token, and
 * counts from the view's commit that names it. So the groups can never be ahead of the view's rows or behind them, and a
 * crash leaves only a folder that the next refresh deletes.
 */
final class GroupStore {
    /** @param bytes the size of the folder's files, by which a lost one is noticed */
    record Kept(long token, long bytes) {}

    private final SparkSession spark;
    private final StateFiles files;
    private final Path root;
    private final Map<Integer, Kept> old;
    private final Map<Integer, Kept> latest;
    private final Map<Long, Dataset<Row>> opened = new HashMap<>();

    /** @param kept by the number of the grouping */
    GroupStore(SparkSession spark, UpdateStorage storage, String generation, Map<Integer, Kept> kept) {
        this.spark = spark;
        this.files = storage.files();
        this.root = new Path(storage.state(generation), "~groups");
        this.old = kept;
        this.latest = new TreeMap<>(kept);
    }

    boolean isWhole() {
        return old.values().stream().allMatch(kept -> files.size(folder(kept.token())) == kept.bytes());
    }

    Map<Integer, Kept> kept() {
        return latest;
    }

    long bytes(Step.Grouping grouping) {
        return Objects.requireNonNull(old.get(grouping.number())).bytes();
    }

    Dataset<Row> old(Step.Grouping grouping) {
        return open(grouping, old);
    }

    Dataset<Row> latest(Step.Grouping grouping) {
        return open(grouping, latest);
    }

    void write(Step.Grouping grouping, Dataset<Row> groups) {
        long token = (UUID.randomUUID().getMostSignificantBits() >>> 1) | 1;
        groups.write().parquet(folder(token).toString());
        latest.put(grouping.number(), new Kept(token, files.size(folder(token))));
    }

    /** Deletes every folder but those that the store began with. */
    void sweep() {
        List<Path> wanted =
                old.values().stream().map(kept -> folder(kept.token())).toList();
        files.list(root).stream()
                .filter(folder ->
                        wanted.stream().noneMatch(kept -> kept.getName().equals(folder.getName())))
                .forEach(files::delete);
    }

    private Dataset<Row> open(Step.Grouping grouping, Map<Integer, Kept> from) {
        return opened.computeIfAbsent(
                Objects.requireNonNull(from.get(grouping.number())).token(),
                token -> spark.read()
                        .schema(grouping.schema())
                        // A storage root may have brackets in its name.
                        .option("__globPaths__", false)
                        .parquet(folder(token).toString()));
    }

    private Path folder(long token) {
        return new Path(root, String.valueOf(token));
    }
}
