package dev.millrace.engine.storage;

import dev.millrace.engine.model.TableProperties;
import dev.millrace.engine.storage.internal.KernelInternals;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Table;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.KernelException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** A Delta table's metadata as it is stored now, with the schema as JSON. Reading it needs no Spark. */
public record StoredTable(
        String id,
        Map<String, String> properties,
        String schema,
        List<String> partitionBy,
        @Nullable String comment) {
    /** The folder, in a table's own, in which pipelines of other roots note how far they have read it. */
    public static final String READERS = "_millrace_readers";

    /** Empty if the folder holds no table. */
    public static Optional<StoredTable> at(Storage storage, Path folder) {
        if (!storage.holdsTable(folder)) {
            return Optional.empty();
        }
        Engine engine = DefaultEngine.create(storage.hadoop());
        try {
            Snapshot latest = Table.forPath(engine, folder.toString()).getLatestSnapshot(engine);
            return Optional.of(new StoredTable(
                    KernelInternals.id(latest),
                    latest.getTableProperties(),
                    KernelInternals.schemaJson(latest),
                    latest.getPartitionColumnNames(),
                    KernelInternals.comment(latest).orElse(null)));
        } catch (KernelException e) {
            var problem = new Problem(
                    Reason.CheckpointDamaged,
                    "The Delta log of %s cannot be read (%s)."
                            .formatted(folder, e.getClass().getSimpleName()),
                    "Restore the folder from a backup, or delete it.",
                    null);
            throw new ProblemException(problem, e.getMessage(), e);
        }
    }

    /** Whether the ledger of the table, which must exist, has this key. */
    public static boolean hasMark(Storage storage, Path folder, String key) {
        Engine engine = DefaultEngine.create(storage.hadoop());
        return KernelInternals.hasMark(
                engine, Table.forPath(engine, folder.toString()).getLatestSnapshot(engine), key);
    }

    /** The pipeline that owns it, as namespace/name. */
    public Optional<String> owner() {
        return Optional.ofNullable(properties.get(TableProperties.PIPELINE));
    }

    public boolean belongsTo(String pipeline) {
        return owner().equals(Optional.of(pipeline));
    }

    public Optional<String> generation() {
        return Optional.ofNullable(properties.get(TableProperties.GENERATION));
    }

    /** Deletes the log last, so that a table whose deletion was cut short still has its owner and its name. */
    public static void delete(Storage storage, Path folder) {
        StateFiles files = storage.files();
        files.list(folder).stream()
                .filter(child -> !child.getName().equals(DeltaLogFiles.LOG))
                .forEach(files::delete);
        files.delete(folder);
    }
}
