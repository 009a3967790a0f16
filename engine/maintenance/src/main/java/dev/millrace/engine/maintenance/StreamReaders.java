package dev.millrace.engine.maintenance;

import dev.millrace.engine.storage.Storage;
import dev.millrace.engine.storage.StoredTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/** Finds the streams that read a table, in any pipeline. It looks through each root once, and only when it is asked. */
public final class StreamReaders {
    private final Storage main;
    private final Map<Path, List<CheckpointedStreams>> roots = new HashMap<>();

    public StreamReaders(Storage main) {
        this.main = main;
    }

    /**
     * Those in the main root, those in the table's own, and those that have left a {@link StreamRegistry.Note}.
     *
     * @param owner the table's, or empty text
     */
    List<StreamReader> of(Path table, String tableId, String owner) {
        Stream<StreamReader> found = Stream.concat(Stream.of(main), main.rootOf(table).stream())
                .map(root -> roots.computeIfAbsent(root.root(), path -> pipelines(root)))
                .distinct()
                .flatMap(List::stream)
                .flatMap(pipeline ->
                        pipeline.readersOf(tableId).stream().filter(it -> !pipeline.ownsCopy(tableId, owner)));
        Stream<StreamReader> noted = main.files().list(new Path(table, StoredTable.READERS)).stream()
                .flatMap(file -> main.files().read(file, StreamRegistry.Note.class).stream()
                        .flatMap(note -> note.readers().stream())
                        .map(reader -> reader.knownFrom(file)))
                .filter(reader -> reader.position().table().equals(tableId));
        return Stream.concat(found, noted).toList();
    }

    private static List<CheckpointedStreams> pipelines(Storage root) {
        return root.pipelines().stream()
                .map(pipeline -> new CheckpointedStreams(root, pipeline, () -> StreamRegistry.flows(root, pipeline)))
                .toList();
    }
}
