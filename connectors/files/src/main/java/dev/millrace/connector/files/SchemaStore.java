package dev.millrace.connector.files;

import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.engine.model.text.Digest;
import dev.millrace.engine.storage.StateFiles;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Keeps a stream's format and columns in {@code schema.json}, so that they outlive the files they came from. */
final class SchemaStore {
    /**
     * @param columns in Spark's JSON form
     * @param inferredWith a digest of the options, until the first batch is committed. Up to then a change of options
     *     starts inference afresh, so that a first try with a wrong option leaves no columns behind.
     */
    record Stored(String format, String columns, @Nullable String inferredWith) {
        StructType struct() {
            return (StructType) DataType.fromJson(columns);
        }
    }

    private final StateFiles files;
    private final Path file;
    private Optional<Stored> stored;
    private String digest = "";

    SchemaStore(StateFiles files, Path state) {
        this.files = files;
        this.file = new Path(state, "schema.json");
        this.stored = files.read(file, Stored.class);
    }

    /** Comes before the other calls. */
    Optional<Stored> load(ReadOptions typed) {
        digest = Long.toString(Digest.of(typed.values()));
        return stored.filter(
                kept -> kept.inferredWith() == null || kept.inferredWith().equals(digest));
    }

    void save(ReadOptions options, StructType columns) {
        boolean settled = stored.isPresent() && stored.get().inferredWith() == null;
        write(new Stored(options.format().label(), columns.json(), settled ? null : digest));
    }

    /** Says that a batch has been committed. */
    void settle() {
        stored.ifPresent(kept -> write(new Stored(kept.format(), kept.columns(), null)));
    }

    private void write(Stored next) {
        if (!stored.equals(Optional.of(next))) {
            files.write(file, next);
            stored = Optional.of(next);
        }
    }
}
