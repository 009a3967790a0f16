package dev.millrace.engine.storage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.protocol.Json;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.fs.Path;

/** Reads single commits of a Delta table, with neither Spark nor a snapshot. */
public final class DeltaLogFiles {
    static final String LOG = "_delta_log";

    private DeltaLogFiles() {}

    /** Empty if the commit is yet to come, or has been cleaned away. */
    public static Optional<byte[]> commit(StateFiles files, Path table, long version) {
        return files.content(file(table, version));
    }

    public static Path file(Path table, long version) {
        return new Path(table, String.format(Locale.ROOT, "%s/%020d.json", LOG, version));
    }

    public static Path lastCheckpoint(Path table) {
        return new Path(table, LOG + "/_last_checkpoint");
    }

    public static List<JsonNode> actions(byte[] commit) {
        return Uncheck.get(() -> Json.MAPPER
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(commit)
                .readAll());
    }

    /** The commits that the log still has, in order. */
    public static List<Long> versions(StateFiles files, Path table) {
        return files.list(new Path(table, LOG)).stream()
                .map(Path::getName)
                .filter(name -> name.matches("[0-9]{20}\\.json"))
                .map(name -> Long.valueOf(FilenameUtils.getBaseName(name)))
                .toList();
    }

    /** The first version of which a stream at this offset has taken no row. An offset is before a version, or else within one. */
    public static long firstUnread(JsonNode offset) {
        boolean begun = offset.path("index").asLong() >= 0
                || offset.path("isStartingVersion").asBoolean();
        return offset.path("reservoirVersion").asLong() + (begun ? 1 : 0);
    }
}
