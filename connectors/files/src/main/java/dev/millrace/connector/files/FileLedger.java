package dev.millrace.connector.files;

import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.engine.storage.RefreshRemedies;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Which files a stream has taken. The source's offset n stands for the entries 1 to n.
 *
 * <pre>
 * start.json                 the files that were there at the first start and are not to be read
 * ledger-0/entry-7.json      the files of one batch
 * ledger-0/summary-25.json   entries 1 to 25 in one file
 * </pre>
 *
 * An entry is written before Spark logs its offset, and counts only once Spark asks for what follows it. So a crash
 * leaves at most one entry ahead of the checkpoint, which becomes the next batch. A summary is written before the
 * entries that it replaces are deleted.
 */
final class FileLedger {
    /**
     * @param readAt milliseconds since 1970, or null for a file that was passed over
     * @param grownFrom the size up to which its rows are not in this entry's batch, if it has grown
     * @param replaced true if rows were read from earlier content, which this has taken the place of; otherwise null
     */
    record Known(
            LandedFile file,
            @Nullable Long readAt,
            @Nullable Long grownFrom,
            @Nullable Boolean replaced) {
        Known(LandedFile file, @Nullable Long readAt) {
            this(file, readAt, null, null);
        }

        boolean hasReplacedRows() {
            return replaced != null;
        }

        /** Whether the listed file is this version. Of one that was stored without a ctime, a later ctime tells. */
        boolean isCurrent(LandedFile listed) {
            return file.sameStamp(listed)
                    && (file.changed() != null
                            || readAt == null
                            || listed.changed() == null
                            || listed.changed() <= TimeUnit.MILLISECONDS.toMicros(readAt));
        }
    }

    /**
     * @param roots the folders that the stream was reading
     * @param read the files whose rows form the batch
     * @param noted files to remember without reading them
     * @param renamed the former paths of files that have others in this entry
     */
    record Entry(List<String> roots, List<Known> read, List<Known> noted, List<String> renamed) {
        Entry {
            renamed = Objects.requireNonNullElse(renamed, List.of());
        }

        Stream<Known> files() {
            return Stream.concat(noted.stream(), read.stream());
        }
    }

    private static final String FOLDER = "ledger-";
    private static final Pattern NAME = Pattern.compile("(entry|summary)-(\\d+)\\.json");
    private static final int ENTRIES_PER_SUMMARY = 25;
    private static final int FILES_PER_FURTHER_ENTRY = 10_000;

    private final StateFiles files;
    private final Path start;
    private final Path folder;
    private final Map<String, Known> known = new HashMap<>();
    private final Set<String> roots = new TreeSet<>();
    private long applied = -1;
    private long summarized;

    /** @param source the source's number in its query: a view that is used twice gives two sources one state folder */
    FileLedger(StateFiles files, Path state, String source) {
        this.files = files;
        this.start = new Path(state, "start.json");
        this.folder = new Path(state, FOLDER + source);
    }

    static void recordStart(StateFiles files, Path state, Supplier<List<LandedFile>> passedOver) {
        Path start = new Path(state, "start.json");
        if (!files.exists(start)) {
            List<Known> noted =
                    passedOver.get().stream().map(file -> new Known(file, null)).toList();
            files.create(start, new Entry(List.of(), List.of(), noted, List.of()));
        }
    }

    /** The numbers of the sources that have a ledger in this folder. */
    static List<String> sources(StateFiles files, Path state) {
        return files.list(state).stream()
                .map(Path::getName)
                .filter(name -> name.startsWith(FOLDER))
                .map(name -> name.substring(FOLDER.length()))
                .toList();
    }

    /** What the entries up to this one say, as far as they are still there. It writes nothing. */
    FileLedger asOf(long offset) {
        var present = new TreeMap<Long, Path>();
        for (Path file : files.list(folder)) {
            Matcher name = NAME.matcher(file.getName());
            if (name.matches() && (name.group(1).equals("summary") || Long.parseLong(name.group(2)) <= offset)) {
                // A summary is listed after the entry of its number, which it includes.
                present.put(Long.parseLong(name.group(2)), file);
            }
        }
        present.values().forEach(file -> apply(read(file)));
        return this;
    }

    Collection<Known> all() {
        return known.values();
    }

    /** Takes in the entries up to this one, all of which are committed. */
    void advanceTo(long offset) {
        if (applied < 0) {
            open(offset);
        }
        while (applied < offset) {
            apply(entry(++applied));
        }
        // A summary costs as much as there are files, so it is written less often as they grow in number.
        if (applied - summarized >= ENTRIES_PER_SUMMARY + known.size() / FILES_PER_FURTHER_ENTRY) {
            summarize();
        }
    }

    Optional<Known> find(String path) {
        return Optional.ofNullable(known.get(path));
    }

    Set<String> roots() {
        return roots;
    }

    boolean hasEntry(long number) {
        return files.exists(path("entry", number));
    }

    Entry entry(long number) {
        return read(path("entry", number));
    }

    /** Put-if-absent, so that a driver which has lost its lease cannot change what its successor has committed. */
    void append(long number, Entry entry) {
        if (!files.create(path("entry", number), entry)) {
            throw new ProblemException(
                    Reason.FlowFailed,
                    "Another driver has just written %s.".formatted(path("entry", number)),
                    "Run the update again once that driver has stopped.");
        }
    }

    void replace(long number, Entry entry) {
        files.write(path("entry", number), entry);
    }

    private void open(long offset) {
        for (Path file : files.list(folder)) {
            Matcher name = NAME.matcher(file.getName());
            if (!name.matches()) {
                continue;
            }
            long number = Long.parseLong(name.group(2));
            boolean summary = name.group(1).equals("summary");
            if (number > (summary ? offset : offset + 1)) {
                throw damaged("The checkpoint is older than the record of files read, %s.".formatted(file));
            }
            summarized = summary ? Math.max(summarized, number) : summarized;
        }
        apply(read(summarized == 0 ? start : path("summary", summarized)));
        applied = summarized;
    }

    private void apply(Entry entry) {
        roots.addAll(entry.roots());
        entry.renamed().forEach(known::remove);
        entry.files().forEach(file -> known.put(file.file().path(), file));
    }

    /** The last entry stays, as Spark asks for the last batch again when it starts. */
    private void summarize() {
        files.write(
                path("summary", applied),
                new Entry(List.copyOf(roots), List.of(), List.copyOf(known.values()), List.of()));
        summarized = applied;
        for (Path file : files.list(folder)) {
            Matcher name = NAME.matcher(file.getName());
            if (name.matches() && Long.parseLong(name.group(2)) < applied) {
                files.delete(file);
            }
        }
    }

    private Entry read(Path file) {
        return files.read(file, Entry.class)
                .orElseThrow(() -> damaged("The record of files read, %s, is missing.".formatted(file)));
    }

    private Path path(String kind, long number) {
        return new Path(folder, kind + "-" + number + ".json");
    }

    private static ProblemException damaged(String message) {
        return new ProblemException(
                Reason.CheckpointDamaged,
                message + " Going on could lose or repeat rows.",
                "Restore the pipeline's folder from a backup, or run a full refresh of this table. Or "
                        + RefreshRemedies.reset("FLOW") + ".");
    }
}
