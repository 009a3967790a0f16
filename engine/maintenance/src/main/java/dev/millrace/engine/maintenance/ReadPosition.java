package dev.millrace.engine.maintenance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.protocol.Json;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.fs.Path;

/**
 * How far a stream has read a Delta table. This is a stored format.
 *
 * @param table the table's id
 * @param next the first version that it has not read whole
 * @param snapshot whether it has yet to read all rows of that version, and not only its changes
 * @param logFrom the first version that the log must have: as a stream restarts, Spark plans its last batch once more
 */
record ReadPosition(String table, long next, boolean snapshot, long logFrom) {
    /** A checkpoint does not say where its first batch began, so until that is committed everything counts as unread. */
    static ReadPosition start(String table) {
        return new ReadPosition(table, 0, true, 0);
    }

    /** One for each Delta source in a checkpoint of Spark's, whose files of offsets have a line for each source. */
    static List<ReadPosition> in(StateFiles files, Path checkpoint) {
        long done = lastBatch(files, checkpoint, "commits");
        List<JsonNode> planned = offsets(files, checkpoint, lastBatch(files, checkpoint, "offsets"));
        if (planned.stream().noneMatch(ReadPosition::isOfDelta)) {
            return List.of();
        }
        List<JsonNode> read = offsets(files, checkpoint, done);
        List<JsonNode> before = offsets(files, checkpoint, done - 1);
        List<ReadPosition> positions = new ArrayList<>();
        for (int line = 0; line < planned.size(); line++) {
            if (isOfDelta(planned.get(line))) {
                positions.add(of(planned.get(line).get("reservoirId").asText(), at(read, line), at(before, line)));
            }
        }
        return positions;
    }

    private static ReadPosition of(String table, JsonNode read, JsonNode before) {
        return isOfDelta(read)
                ? new ReadPosition(
                        table,
                        read.path("reservoirVersion").asLong(),
                        read.path("isStartingVersion").asBoolean(),
                        Math.max(0, before.path("reservoirVersion").asLong() - 1))
                : start(table);
    }

    private static boolean isOfDelta(JsonNode offset) {
        return offset.has("reservoirId");
    }

    private static JsonNode at(List<JsonNode> offsets, int line) {
        return line < offsets.size() ? offsets.get(line) : MissingNode.getInstance();
    }

    private static long lastBatch(StateFiles files, Path checkpoint, String log) {
        return files.list(new Path(checkpoint, log)).stream()
                .mapToLong(file -> NumberUtils.toLong(file.getName(), -1))
                .max()
                .orElse(-1);
    }

    private static List<JsonNode> offsets(StateFiles files, Path checkpoint, long batch) {
        return batch < 0
                ? List.of()
                : files.content(new Path(checkpoint, "offsets/" + batch)).stream()
                        .flatMap(bytes -> new String(bytes, UTF_8).lines())
                        .map(ReadPosition::parse)
                        .toList();
    }

    private static JsonNode parse(String line) {
        try {
            return Json.MAPPER.readTree(line);
        } catch (JsonProcessingException e) {
            return MissingNode.getInstance();
        }
    }
}
