package dev.millrace.runner.upkeep;

import dev.millrace.runner.storage.Storage;
import dev.millrace.runner.storage.StoredTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/** Finds the streams that read a table, in any pipeline. It looks through each root once, and only when it is asked. */
public final class Readers {
    private final Storage main;
    private final Map<Path, List<Checkpoints>> roots = new HashMap<>();

    public Readers(Storage main) {
        this.main = main;
    }

    /**
     * Those in the main root, those in the table's own, and those that have left a {@link Streams.Note}.
     *
     * @param owner the table's, or empty text
     */
    List<Reader> of(Path table, String tableId, String owner) {
        Stream<Reader> found = Stream.concat(Stream.of(main), main.rootOf(table).stream())
                .map(root -> roots.computeIfAbsent(root.root(), path -> pipelines(root)))
                .distinct()
                .flatMap(List::stream)
                .flatMap(pipeline ->
                        pipeline.readersOf(tableId).stream().filter(it -> !pipeline.ownsCopy(tableId, owner)));
        Stream<Reader> noted = main.files().list(new Path(table, StoredTable.READERS)).stream()
                .flatMap(file -> main.files().read(file, Streams.Note.class).stream()
                        .flatMap(note -> note.readers().stream())
                        .map(reader -> reader.knownFrom(file)))
                .filter(reader -> reader.position().table().equals(tableId));
        return Stream.concat(found, noted).toList();
    }

    private static List<Checkpoints> pipelines(Storage root) {
        return root.pipelines().stream()
                .map(pipeline -> new Checkpoints(root, pipeline, () -> Streams.flows(root, pipeline)))
                .toList();
    }
}
