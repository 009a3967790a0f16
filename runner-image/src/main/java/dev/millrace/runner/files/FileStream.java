package dev.millrace.runner.files;

import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.runner.files.FileLedger.Entry;
import dev.millrace.runner.files.FileLedger.Known;
import dev.millrace.runner.files.landing.LandedFile;
import dev.millrace.runner.files.options.OptionValues;
import dev.millrace.runner.files.options.ReadOptions;
import dev.millrace.runner.files.schema.Growth;
import dev.millrace.runner.spark.formats.FileFrames;
import dev.millrace.runner.spark.formats.Scan;
import dev.millrace.runner.spark.stream.Batches;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Plans the batches of one running stream. Each file is in exactly one, whatever its modification time. */
final class FileStream implements Batches {
    private final SparkSession spark;
    private final FileInput input;
    private final SchemaStore schema;
    private final FileLedger ledger;
    private final SourceCheckpoint checkpoint;
    private final LongPredicate written;
    private final Consumer<Problem> notes;
    private final Arrivals arrivals;

    private boolean listsOnce;
    private boolean saidWaiting;
    private @Nullable List<LandedFile> listed;
    private @Nullable List<LandedFile> backlog;
    private long plannedHere = -1;

    FileStream(
            SparkSession spark,
            FileInput input,
            SchemaStore schema,
            FileLedger ledger,
            SourceCheckpoint checkpoint,
            LongPredicate written,
            Consumer<Problem> notes) {
        this.spark = spark;
        this.input = input;
        this.schema = schema;
        this.ledger = ledger;
        this.checkpoint = checkpoint;
        this.written = written;
        this.notes = notes;
        this.arrivals = new Arrivals(input, ledger, notes);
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
            backlog = arrivals.unknown(files);
            // A busy stream is never idle.
            if (!listsOnce && !backlog.isEmpty()) {
                arrivals.clean(files);
            }
        }
        ReadOptions options = input.options();
        long maxBytes =
                options.text("maxBytesPerTrigger").map(OptionValues::bytes).orElse(Long.MAX_VALUE);
        List<LandedFile> taken = first(backlog, options.number("maxFilesPerTrigger", 1000), maxBytes);
        if (taken.isEmpty()) {
            idle(committed);
            return committed;
        }
        Entry entry = arrivals.sort(taken);
        evolve(filesOf(entry));
        ledger.append(committed + 1, entry);
        backlog = backlog.subList(taken.size(), backlog.size());
        plannedHere = committed + 1;
        return plannedHere;
    }

    @Override
    public Dataset<Row> rows(long start, long end) {
        return FileFrames.streamed(spark, batch(start, end));
    }

    private Scan batch(long start, long end) {
        if (start == end) {
            return input.scan(List.of());
        }
        Entry entry = ledger.entry(end);
        OptionalLong unfinished = end == plannedHere ? OptionalLong.empty() : checkpoint.unfinishedBatch();
        if (unfinished.isEmpty()) {
            return input.scan(filesOf(entry));
        }
        Map<String, Known> planned = entry.read().stream()
                .collect(Collectors.toMap(known -> known.file().path(), known -> known));
        List<LandedFile> present = listing().stream()
                .filter(file -> planned.containsKey(file.path()))
                .toList();
        // Once a table holds the batch its entry is a fact. Spark runs it again only to rebuild the query's state.
        return input.scan(written.test(unfinished.getAsLong()) ? present : replan(end, entry, present));
    }

    @Override
    public Optional<LongSummaryStatistics> waiting() {
        return Optional.of(Stream.ofNullable(backlog)
                .flatMap(List::stream)
                .mapToLong(LandedFile::size)
                .summaryStatistics());
    }

    /** No table holds these rows, so the batch can follow the files: one that stopped it may be mended or gone. */
    private List<LandedFile> replan(long number, Entry entry, List<LandedFile> present) {
        List<LandedFile> files = arrivals.summed(present);
        evolve(files);
        if (files.equals(filesOf(entry))) {
            return files;
        }
        long now = System.currentTimeMillis();
        List<Known> read = files.stream().map(file -> new Known(file, now)).toList();
        ledger.replace(number, new Entry(entry.roots(), read, entry.noted()));
        Set<String> kept = files.stream().map(LandedFile::path).collect(Collectors.toSet());
        filesOf(entry).stream()
                .filter(file -> !kept.contains(file.path()))
                .limit(10)
                .forEach(file -> notes.accept(new Problem(
                        Reason.Ignored,
                        "The file %s was gone before its rows were committed.".formatted(file.display()),
                        "It is read if it comes back.",
                        null)));
        return files;
    }

    private void evolve(List<LandedFile> files) {
        StructType grown = input.evolve(files);
        if (!grown.equals(input.columns())) {
            schema.save(input.options(), grown);
            throw new SchemaChangedException(Growth.changes(input.columns(), grown));
        }
    }

    private void idle(long committed) {
        List<LandedFile> files = Objects.requireNonNull(listed);
        if (committed == 0 && files.isEmpty() && !saidWaiting) {
            saidWaiting = true;
            notes.accept(input.landing().waiting());
        }
        arrivals.clean(files);
    }

    private List<LandedFile> listing() {
        if (listed == null || !listsOnce) {
            listed = input.landing().list();
        }
        return listed;
    }

    private static List<LandedFile> filesOf(Entry entry) {
        return entry.read().stream().map(Known::file).toList();
    }
}
