package dev.millrace.engine.maintenance;

import dev.millrace.engine.storage.Lease;
import dev.millrace.engine.storage.PipelineFolder;
import dev.millrace.engine.storage.Storage;

/** Carries out {@code deletionPolicy: Delete}. */
public final class PipelineDeletion {
    private PipelineDeletion() {}

    /**
     * Deletes the tables and views that the pipeline owns, and then its folder. If it is cut short, calling it again
     * finishes the work. It needs no Spark.
     *
     * @param owner as for {@link Lease#acquire}
     */
    public static void delete(Storage storage, String namespace, String name, String owner) {
        storage.checkFormat();
        PipelineFolder pipeline = storage.pipeline(namespace, name);
        if (!storage.files().exists(pipeline.root())) {
            return;
        }
        try (Lease lease = Lease.acquire(storage, pipeline, owner, lost -> {})) {
            var inventory = new StoredInventory(storage, pipeline, lease::check);
            inventory.entries().forEach(inventory::delete);
            new StreamRegistry(storage, pipeline, lease::check).withdraw();
            // The lease goes last, so that no new run starts among the remains.
            storage.files().list(pipeline.root()).stream()
                    .filter(child -> !child.equals(pipeline.lease()))
                    .forEach(child -> {
                        lease.check();
                        storage.files().delete(child);
                    });
            storage.files().delete(pipeline.root());
        }
    }
}
