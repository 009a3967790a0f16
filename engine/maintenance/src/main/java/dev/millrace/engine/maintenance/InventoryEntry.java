package dev.millrace.engine.maintenance;

import dev.millrace.api.CatalogSpec;
import dev.millrace.engine.model.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One dataset in a pipeline's inventory. This is a stored format.
 *
 * @param root the storage root of its catalog; null for the pipeline's own, which may therefore be moved
 * @param metastore its catalog, if that has one, in which it is then listed
 * @param removedAt when an update first lacked it, in milliseconds since 1970; null while it is declared
 * @param deleting its deletion has begun, so it may be incomplete
 */
record InventoryEntry(
        TableName name,
        Inventory.Kind kind,
        @Nullable String root,
        @Nullable Long removedAt,
        boolean deleting,
        @Nullable CatalogSpec metastore) {
    /** The inventory's file. */
    record Listing(List<InventoryEntry> datasets) {}

    boolean sameAs(InventoryEntry other) {
        return name.equals(other.name) && kind == other.kind && Objects.equals(root, other.root);
    }

    InventoryEntry removed(Instant when) {
        return new InventoryEntry(name, kind, root, when.toEpochMilli(), deleting, metastore);
    }

    InventoryEntry listedIn(CatalogSpec catalog) {
        return new InventoryEntry(name, kind, root, removedAt, deleting, catalog);
    }

    InventoryEntry beingDeleted() {
        return new InventoryEntry(name, kind, root, removedAt, true, metastore);
    }
}
