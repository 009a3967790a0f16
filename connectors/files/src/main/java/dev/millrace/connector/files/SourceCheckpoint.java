package dev.millrace.connector.files;

import dev.millrace.engine.storage.Checkpoint;
import dev.millrace.engine.storage.StateFiles;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import org.apache.hadoop.fs.Path;

/**
 * A look into the checkpoint of the query that a source is part of. Spark does not tell a source its batch ids.
 *
 * @param folder the source's own folder, {@code <checkpoint>/sources/<n>}
 */
record SourceCheckpoint(StateFiles files, Path folder) {

    /** The batch that was planned last, unless it has finished. */
    OptionalLong unfinishedBatch() {
        return lastBatch().stream()
                .filter(id -> !files.exists(new Path(checkpoint().folder(), "commits/" + id)))
                .findFirst();
    }

    /** The source's offset in the last batch that has finished or that a table holds. Empty if the log does not say. */
    OptionalLong writtenOffset(LongPredicate written) {
        OptionalLong last = lastBatch();
        if (last.isEmpty()) {
            return last;
        }
        long batch = last.getAsLong() - (unfinishedBatch().stream().allMatch(written) ? 0 : 1);
        return batch < 0
                ? OptionalLong.of(0)
                : checkpoint().offsets(batch).stream()
                        .skip(Long.parseLong(folder.getName()))
                        .limit(1)
                        .mapToLong(line -> line.matches("\\d+") ? Long.parseLong(line) : 0)
                        .findFirst();
    }

    private OptionalLong lastBatch() {
        return checkpoint().planned().stream().mapToLong(Long::longValue).max();
    }

    private Checkpoint checkpoint() {
        return new Checkpoint(files, folder.getParent().getParent());
    }
}
