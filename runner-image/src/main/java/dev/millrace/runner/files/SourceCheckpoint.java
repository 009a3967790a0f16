package dev.millrace.runner.files;

import dev.millrace.runner.storage.StateFiles;
import java.util.OptionalLong;
import org.apache.hadoop.fs.Path;

/**
 * A look into the checkpoint of the query that a source is part of. Spark does not tell a source its batch ids.
 *
 * @param folder the source's own folder, {@code <checkpoint>/sources/<n>}
 */
record SourceCheckpoint(StateFiles files, Path folder) {

    /** The batch that was planned last, unless it has finished. */
    OptionalLong unfinishedBatch() {
        Path checkpoint = folder.getParent().getParent();
        OptionalLong last = files.list(new Path(checkpoint, "offsets")).stream()
                .map(Path::getName)
                .filter(name -> name.matches("\\d+"))
                .mapToLong(Long::parseLong)
                .max();
        return last.stream()
                .filter(id -> !files.exists(new Path(checkpoint, "commits/" + id)))
                .findFirst();
    }
}
