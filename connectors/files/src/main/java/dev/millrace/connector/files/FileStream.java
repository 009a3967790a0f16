package dev.millrace.connector.files;

import dev.millrace.connector.api.SchemaChangedException;
import dev.millrace.connector.files.FileLedger.Entry;
import dev.millrace.connector.files.FileLedger.Known;
import dev.millrace.connector.files.internal.FileFrames;
import dev.millrace.connector.files.internal.Scan;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.landing.LandingZone;
import dev.millrace.connector.files.landing.PartialFiles;
import dev.millrace.connector.files.options.OptionValues;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.SchemaEvolution;
import dev.millrace.engine.spark.stream.Batches;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Plans the batches of one running stream. Each row of a file is in exactly one, whatever the modification time. */
final class FileStream implements Batches {
    private final SparkSession spark;
    private final FileInput input;
    private final SchemaStore schema;
    private final FileLedger ledger;
    private final SourceCheckpoint checkpoint;
    private final LongPredicate written;
    private final Consumer<Problem> notes;
    private final FileChanges changes;
    private final AtomicBoolean waits;
    private final StalledFiles uploads = new StalledFiles();
    private final StalledFiles unfinished = new StalledFiles();

    private boolean listsOnce;
    private boolean saidWaiting;
    private @Nullable List<LandedFile> listed;
    private @Nullable List<LandedFile> backlog;
    private long listedAt;
    private long plannedHere = -1;

    FileStream(
            SparkSession spark,
            FileInput input,
            SchemaStore schema,
            FileLedger ledger,
            SourceCheckpoint checkpoint,
            LongPredicate written,
            ReadState readState) {
        this.spark = spark;
        this.input = input;
        this.schema = schema;
        this.ledger = ledger;
        this.checkpoint = checkpoint;
        this.written = written;
        this.notes = readState.notes();
        this.waits = readState.waits();
        this.changes = new FileChanges(input, ledger, notes);
    }

    /** The leading files up to a count, or up to the one that reaches a size. */
    static List<LandedFile> first(List<LandedFile> files, int maxFiles, long maxBytes) {
        int count = 0;
        for (long bytes = 0; count < Math.min(files.size(), maxFiles) && bytes < maxBytes; count++) {
            bytes += files.get(count).size();
        }
        return files.subList(0, count);
    }

    @Override
    public void stopAtPresent() {
        listsOnce = true;
    }

    @Override
    public long next(long committed) {
        ledger.advanceTo(committed);
        if (committed > 0) {
            schema.settle();
        }
        if (backlog == null && ledger.hasEntry(committed + 1)) {
            return committed + 1;
        }
        if (backlog == null || (backlog.isEmpty() && !listsOnce)) {
            List<LandedFile> files = listing();
            backlog = changes.unknown(files);
            // A busy stream is never idle.
            if (!listsOnce && !backlog.isEmpty()) {
                changes.clean(files);
            }
        }
        ReadOptions options = input.options();
        long maxBytes =
                options.text("maxBytesPerTrigger").map(OptionValues::bytes).orElse(Long.MAX_VALUE);
        while (!backlog.isEmpty()) {
            List<LandedFile> due = first(backlog, options.number("maxFilesPerTrigger", 1000), maxBytes);
            List<LandedFile> taken = finished(due);
            if (!taken.isEmpty()) {
                Entry entry = changes.sort(taken, Objects.requireNonNull(listed));
                evolve(filesOf(entry));
                ledger.append(committed + 1, entry);
                plannedHere = committed + 1;
            }
            backlog = backlog.subList(due.size(), backlog.size());
            if (!taken.isEmpty()) {
                return plannedHere;
            }
        }
        idle(committed);
        return committed;
    }

    @Override
    public Dataset<Row> rows(long start, long end) {
        return FileFrames.streamed(spark, batch(start, end));
    }

    private Scan batch(long start, long end) {
        if (start == end) {
            return scan(List.of());
        }
        Entry entry = ledger.entry(end);
        OptionalLong replayed = end == plannedHere ? OptionalLong.empty() : checkpoint.unfinishedBatch();
        if (replayed.isEmpty()) {
            return scan(entry.read());
        } else if (!written.test(replayed.getAsLong())) {
            return scan(replan(end, entry).read());
        }
        // Once a table holds the batch its entry is a fact. Spark runs it again only to rebuild the query's state.
        Map<String, Long> sizes = listing().stream().collect(Collectors.toMap(LandedFile::path, LandedFile::size));
        return scan(entry.read().stream()
                .filter(known -> sizes.getOrDefault(known.file().path(), -1L)
                        >= known.file().size())
                .toList());
    }

    private Scan scan(List<Known> read) {
        var grownFrom = new HashMap<String, Long>();
        for (Known known : read) {
            Optional.ofNullable(known.grownFrom())
                    .ifPresent(size -> grownFrom.put(known.file().path(), size));
        }
        return input.scan(read.stream().map(Known::file).toList(), grownFrom);
    }

    @Override
    public Optional<LongSummaryStatistics> waiting() {
        return Optional.of(Stream.ofNullable(backlog)
                .flatMap(List::stream)
                .mapToLong(LandedFile::size)
                .summaryStatistics());
    }

    /** No table holds these rows, so the batch can follow the files: one that stopped it may be fixed or gone. */
    private Entry replan(long number, Entry entry) {
        ledger.advanceTo(number - 1);
        Set<String> planned = entry.files().map(known -> known.file().path()).collect(Collectors.toSet());
        List<LandedFile> all = listing();
        List<LandedFile> present =
                all.stream().filter(file -> planned.contains(file.path())).toList();
        Entry now = changes.sort(finished(present), all);
        evolve(filesOf(now));
        if (versions(now).equals(versions(entry)) && filesOf(now).equals(filesOf(entry))) {
            return entry;
        }
        ledger.replace(number, now);
        Set<String> kept = present.stream().map(LandedFile::path).collect(Collectors.toSet());
        filesOf(entry).stream()
                .filter(file -> !kept.contains(file.path()))
                .limit(10)
                .forEach(file -> notes.accept(new Problem(
                        Reason.Ignored,
                        "The file %s was gone before its rows were committed.".formatted(file.display()),
                        "It is read if it comes back.",
                        null)));
        return now;
    }

    /** The others stay unknown to the ledger, so the next listing brings them up again. */
    private List<LandedFile> finished(List<LandedFile> files) {
        List<LandedFile> waiting = changes.unfinished(files, listedAt);
        if (waiting.isEmpty()) {
            return files;
        }
        waits.set(true);
        warn(unfinished, waiting, PartialFiles::waiting);
        Set<LandedFile> left = Set.copyOf(waiting);
        return files.stream().filter(file -> !left.contains(file)).toList();
    }

    /** A stream that keeps running meets files in the making all the time, and tells only of those that linger. */
    private void warn(StalledFiles stalled, List<LandedFile> files, Function<List<LandedFile>, Problem> note) {
        List<LandedFile> told = listsOnce ? files : stalled.among(files);
        if (!told.isEmpty()) {
            notes.accept(note.apply(told));
        }
    }

    private void evolve(List<LandedFile> files) {
        StructType grown = input.evolve(files);
        if (!grown.equals(input.columns())) {
            schema.save(input.options(), grown);
            throw new SchemaChangedException(SchemaEvolution.changes(input.columns(), grown));
        }
    }

    private void idle(long committed) {
        List<LandedFile> files = Objects.requireNonNull(listed);
        if (committed == 0 && files.isEmpty() && !saidWaiting) {
            saidWaiting = true;
            notes.accept(input.landing().waiting());
        }
        changes.clean(files);
    }

    private List<LandedFile> listing() {
        if (listed == null || !listsOnce) {
            LandingZone.Listing found = input.landing().listing();
            listed = found.files();
            listedAt = System.currentTimeMillis();
            waits.compareAndSet(false, PartialFiles.isAnyActive(found.uploads()));
            warn(uploads, found.uploads(), PartialFiles::uploading);
        }
        return listed;
    }

    private static List<Known> versions(Entry entry) {
        return entry.files()
                .map(known -> new Known(known.file(), null, known.grownFrom(), known.replaced()))
                .toList();
    }

    private static List<LandedFile> filesOf(Entry entry) {
        return entry.read().stream().map(Known::file).toList();
    }
}
