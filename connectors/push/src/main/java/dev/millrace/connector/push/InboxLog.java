package dev.millrace.connector.push;

import dev.millrace.engine.storage.StateFiles;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.hadoop.fs.Path;

/**
 * What each batch of an inbox is made of, and the keys of the latest requests, each mixed with its digest. It is a stored format, in the checkpoint.
 *
 * <p>{@code batches/N.json} is written before batch N runs, so a replay takes the same rows. Now and then the keys of the
 * batches up to N move to the page {@code keys/N.json}, and the oldest pages are forgotten.
 */
final class InboxLog {
    /** @param segments each with the ranges to take from it, as start and length; none if it held only repeats */
    record Batch(Map<String, List<List<Long>>> segments, Set<UUID> keys) {}

    /**
     * @param keys at least so many of the latest are remembered
     * @param page a page is filled up to about so many
     * @param batches the keys of at most so many batches are on no page
     */
    record Limits(int keys, int page, int batches) {
        static final Limits DEFAULT = new Limits(1_000_000, 50_000, 100);
    }

    private record Page(Set<UUID> keys) {}

    private final StateFiles files;
    private final Path batches;
    private final Path keys;
    private final Limits limits;
    private final NavigableMap<Long, Set<UUID>> pages = new TreeMap<>();
    private Set<UUID> recent = new HashSet<>();
    private long known = -1;

    InboxLog(StateFiles files, Path folder, Limits limits) {
        this.files = files;
        this.batches = new Path(folder, "batches");
        this.keys = new Path(folder, "keys");
        this.limits = limits;
    }

    boolean has(long number) {
        return files.exists(file(batches, number));
    }

    Batch batch(long number) {
        return require(file(batches, number), Batch.class);
    }

    /** If an earlier try has got there late, its batch stands. */
    void plan(long number, Batch batch) {
        files.create(file(batches, number), batch);
    }

    /** Whether one of the batches that it has advanced past holds a request with this key. */
    boolean hasSeen(UUID key) {
        return recent.contains(key) || pages.values().stream().anyMatch(page -> page.contains(key));
    }

    Stream<UUID> seen() {
        return Stream.concat(recent.stream(), pages.values().stream().flatMap(Set::stream));
    }

    /** Takes in the keys of all batches up to this one, which the table has. */
    void advanceTo(long committed) {
        if (known < 0) {
            numbers(keys)
                    .forEach(number -> pages.put(
                            number, require(file(keys, number), Page.class).keys()));
            known = lastPaged();
        }
        while (known < committed) {
            recent.addAll(batch(known + 1).keys());
            known++;
        }
        if (known - lastPaged() >= limits.batches() || recent.size() >= limits.page()) {
            turnPage();
        }
    }

    private void turnPage() {
        if (!pages.isEmpty() && pages.lastEntry().getValue().size() < limits.page()) {
            recent.addAll(pages.pollLastEntry().getValue());
        }
        files.write(file(keys, known), new Page(recent));
        pages.put(known, recent);
        recent = new HashSet<>();
        while (pages.tailMap(pages.firstKey(), false).values().stream()
                        .mapToInt(Set::size)
                        .sum()
                >= limits.keys()) {
            pages.pollFirstEntry();
        }
        numbers(keys)
                .filter(number -> number < known && !pages.containsKey(number))
                .forEach(number -> files.delete(file(keys, number)));
        numbers(batches).filter(number -> number < known).forEach(number -> files.delete(file(batches, number)));
    }

    private long lastPaged() {
        return pages.isEmpty() ? 0 : pages.lastKey();
    }

    private Stream<Long> numbers(Path folder) {
        return files.list(folder).stream().map(file -> Long.valueOf(FilenameUtils.getBaseName(file.getName())));
    }

    private <T> T require(Path file, Class<T> type) {
        return files.read(file, type)
                .orElseThrow(() -> new ProblemException(
                        Reason.CheckpointDamaged,
                        "The file " + file + ", which tells what was pushed before, is missing.",
                        "Restore it from a backup."));
    }

    private static Path file(Path folder, long number) {
        return new Path(folder, number + ".json");
    }
}
