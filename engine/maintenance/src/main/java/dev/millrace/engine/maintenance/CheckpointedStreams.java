package dev.millrace.engine.maintenance;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import dev.millrace.engine.storage.PipelineFolder;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.engine.storage.Storage;
import dev.millrace.engine.storage.StoredTable;
import dev.millrace.report.ProblemException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;

/**
 * The streams of one pipeline that read Delta tables, as its checkpoints tell. Those that it will not run again are left
 * out: of a table or a flow that it has removed, of an earlier generation, and of a ONCE flow that is done.
 */
final class CheckpointedStreams {
    private record Found(Path checkpoint, ReadPosition position) {}

    /** The table is empty if it is in a root that this process cannot see. */
    private record Declared(InventoryEntry entry, Path folder, Optional<StoredTable> table) {
        boolean mayHave(String generation) {
            return table.map(stored -> stored.generation().map(Storage::encode).equals(Optional.of(generation)))
                    .orElse(entry.root() != null);
        }
    }

    private final Storage root;
    private final StateFiles files;
    private final PipelineFolder pipeline;
    private final List<Found> found;
    private final Supplier<List<Declared>> declared = Suppliers.memoize(this::declared);
    private final Supplier<Optional<List<StreamRegistry.Flow>>> flows;

    /** @param flows those that its definition has; empty if it has not run since Millrace notes them, so that all count */
    CheckpointedStreams(Storage root, PipelineFolder pipeline, Supplier<Optional<List<StreamRegistry.Flow>>> flows) {
        this.root = root;
        this.files = root.files();
        this.pipeline = pipeline;
        this.flows = Suppliers.memoize(flows::get);
        this.found = files.list(pipeline.checkpoints()).stream()
                .flatMap(generation -> files.list(generation).stream())
                .flatMap(flow -> ReadPosition.in(files, flow).stream().map(position -> new Found(flow, position)))
                .toList();
    }

    List<StreamReader> readersOf(String tableId) {
        return found.stream()
                .filter(it -> it.position().table().equals(tableId) && !isDoneOnce(it.checkpoint()))
                .flatMap(it -> reader(it).stream())
                .toList();
    }

    /** A clone has the id of its original, so a pipeline that owns one of the two reads that one. */
    boolean ownsCopy(String tableId, String owner) {
        return !owner.equals(pipeline.id())
                && declared.get().stream()
                        .flatMap(dataset -> dataset.table().stream())
                        .anyMatch(table -> table.id().equals(tableId) && table.belongsTo(pipeline.id()));
    }

    private Optional<StreamReader> reader(Found stream) {
        String flow = stream.checkpoint().getName();
        return declared.get().stream()
                .filter(dataset ->
                        dataset.mayHave(stream.checkpoint().getParent().getName()))
                .map(dataset -> dataset.entry().name())
                .flatMap(table -> flows.get().orElse(List.of(new StreamRegistry.Flow(table, flow))).stream()
                        .filter(it -> it.table().equals(table)
                                && (it.key().equals(flow)
                                        || Storage.encode(it.key()).equals(flow))))
                .findFirst()
                .map(it -> it.reader(root, pipeline, stream.position()).knownFrom(stream.checkpoint()));
    }

    /** Only the table's ledger tells: the checkpoint of a flow that was stopped between two batches looks the same. */
    private boolean isDoneOnce(Path checkpoint) {
        String generation = checkpoint.getParent().getName();
        Path state = new Path(new Path(pipeline.state(), generation), checkpoint.getName());
        String finished = "millrace/%s/%s/finished".formatted(generation, checkpoint.getName());
        return files.readIfIntact(new Path(state, "signature.json"), JsonNode.class)
                        .filter(signature -> signature.path("mode").asText().equals("once"))
                        .isPresent()
                && declared.get().stream()
                        .filter(dataset -> dataset.table().isPresent() && dataset.mayHave(generation))
                        .anyMatch(dataset -> StoredTable.hasMark(root, dataset.folder(), finished));
    }

    private List<Declared> declared() {
        StoredInventory inventory = new StoredInventory(root, pipeline, () -> {});
        return inventory.entries().stream()
                .filter(entry -> entry.kind() != Inventory.Kind.View && entry.removedAt() == null)
                .map(entry -> new Declared(entry, inventory.path(entry), stored(inventory, entry)))
                .toList();
    }

    private Optional<StoredTable> stored(StoredInventory inventory, InventoryEntry entry) {
        try {
            return StoredTable.at(root, inventory.path(entry));
        } catch (ProblemException e) {
            if (entry.root() == null) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
