package dev.millrace.engine.table;

import dev.millrace.engine.model.TableName;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.Path;

/**
 * The generation of a table that does not exist yet. A flow that waits for files already keeps state under it, such as
 * which files were there at its first start, and a later update must find that state again.
 */
final class FirstGeneration {
    /** A stored format. */
    private record Reservation(String generation) {}

    private final UpdateStorage storage;
    private final Path file;

    FirstGeneration(UpdateStorage storage, TableName table) {
        String name = UUID.nameUUIDFromBytes(table.toString().getBytes(StandardCharsets.UTF_8)) + ".json";
        this.storage = storage;
        this.file = new Path(storage.folder().state(), "~reserved/" + name);
    }

    Optional<String> reserved() {
        return storage.files().read(file, Reservation.class).map(Reservation::generation);
    }

    void reserve(String generation) {
        if (reserved().isEmpty()) {
            storage.fence().run();
            storage.files().write(file, new Reservation(generation));
        }
    }

    /** Must happen before any stream starts, or a table made anew could be given a checkpoint that is ahead of it. */
    void release() {
        storage.files().delete(file);
    }
}
