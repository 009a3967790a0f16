package dev.millrace.engine.storage;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;

/** A look into the checkpoint of one of Spark's streams. Spark plans batch N in {@code offsets/N}, and ends it in {@code commits/N}. */
public record Checkpoint(StateFiles files, Path folder) {
    /** In a batch's file, a version and the query's settings come before the line of each source. */
    private static final int HEAD_LINES = 2;

    public TreeSet<Long> planned() {
        return batches("offsets");
    }

    public TreeSet<Long> finished() {
        return batches("commits");
    }

    public boolean hasStarted() {
        return !planned().isEmpty();
    }

    /** Where each source stands at the end of a planned batch, as the source writes that. */
    public List<String> offsets(long batch) {
        return files.content(new Path(folder, "offsets/" + batch)).stream()
                .flatMap(bytes -> new String(bytes, StandardCharsets.UTF_8).lines())
                .skip(HEAD_LINES)
                .toList();
    }

    /** Those of the batch that was planned last. */
    public List<String> lastOffsets() {
        TreeSet<Long> planned = planned();
        return planned.isEmpty() ? List.of() : offsets(planned.last());
    }

    /** The own folder of the source with this number. */
    public Path source(int number) {
        return new Path(folder, "sources/" + number);
    }

    private TreeSet<Long> batches(String log) {
        return files.list(new Path(folder, log)).stream()
                .map(Path::getName)
                .filter(name -> name.matches("\\d+"))
                .map(Long::valueOf)
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
