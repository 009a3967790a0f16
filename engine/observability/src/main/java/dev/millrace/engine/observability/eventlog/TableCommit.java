package dev.millrace.engine.observability.eventlog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.millrace.engine.storage.DeltaLogFiles;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.engine.table.BatchNote;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A commit of one of a pipeline's tables, read back from the table's log.
 *
 * @param note what Millrace wrote into it, if a flow committed a batch
 * @param bytes the size of the files that it added
 */
public record TableCommit(Position position, Optional<BatchNote> note, long bytes) {
    /** A table of which the event log knows nothing may have a month of commits. */
    private static final int MAX_LOOKBACK = 200;

    /** The time, in milliseconds since 1970, tells the commit from one of a table that was made in its place. */
    public record Position(long version, long time) {}

    /** The commits after this one, in order. */
    static List<TableCommit> after(StateFiles files, Path table, @Nullable Position last) {
        boolean known = last != null
                && read(files, table, last.version())
                        .filter(commit -> commit.position().equals(last))
                        .isPresent();
        long first = last != null && known ? last.version() + 1 : lookbackStart(files, table);
        return Stream.iterate(first, version -> version + 1)
                .map(version -> read(files, table, version))
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .filter(commit -> known || last == null || commit.position().time() > last.time())
                .toList();
    }

    private static long lookbackStart(StateFiles files, Path table) {
        List<Long> versions = DeltaLogFiles.versions(files, table);
        return versions.isEmpty() ? 0 : versions.get(Math.max(0, versions.size() - MAX_LOOKBACK));
    }

    private static Optional<TableCommit> read(StateFiles files, Path table, long version) {
        return DeltaLogFiles.commit(files, table, version)
                .map(DeltaLogFiles::actions)
                .map(actions -> {
                    JsonNode info = actions.stream()
                            .filter(action -> action.has("commitInfo"))
                            .map(action -> action.get("commitInfo"))
                            .findFirst()
                            .orElse(MissingNode.getInstance());
                    return new TableCommit(
                            new Position(version, info.path("timestamp").asLong()),
                            BatchNote.parse(info.path("userMetadata").asText()),
                            actions.stream()
                                    .mapToLong(action -> action.at("/add/size").asLong())
                                    .sum());
                });
    }
}
