package dev.millrace.engine.planning.changes;

import dev.millrace.engine.model.text.Digest;
import dev.millrace.engine.storage.DeltaLogFiles;
import dev.millrace.engine.storage.StateFiles;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/**
 * A commit of a Delta table, and whether the table has changed since. That is told from the log's files from this one on,
 * with no listing and no checkpoint, so it costs two reads for a table of any age. This is a stored format.
 *
 * @param digest of the commit's file, which tells the table from another that was made in its place
 */
record CommitMarker(long version, long digest) {
    /** Past this many commits, to start Spark may be quicker than to read on. */
    private static final int MOST_READ = 50;

    static Optional<CommitMarker> of(StateFiles files, Path table, long version) {
        return DeltaLogFiles.commit(files, table, version)
                .map(bytes -> new CommitMarker(version, Digest.ofBytes(bytes)));
    }

    /** Whether later commits, if any, have only rearranged files or noted something. */
    boolean isLastChange(StateFiles files, Path table) {
        for (long next = version + 1; next <= version + MOST_READ; next++) {
            Optional<byte[]> later = DeltaLogFiles.commit(files, table, next);
            if (later.isEmpty()) {
                // A log is cleaned from its start, so a commit that is missing after this one is yet to come.
                return of(files, table, version).equals(Optional.of(this));
            } else if (changes(later.get())) {
                return false;
            }
        }
        return false;
    }

    private static boolean changes(byte[] commit) {
        return DeltaLogFiles.actions(commit).stream()
                .anyMatch(action -> action.has("metaData")
                        || action.has("protocol")
                        || Stream.of("add", "remove")
                                .anyMatch(kind -> action.has(kind)
                                        && action.get(kind).path("dataChange").asBoolean(true)));
    }
}
