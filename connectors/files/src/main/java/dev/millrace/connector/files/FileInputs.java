package dev.millrace.connector.files;

import dev.millrace.connector.api.ReadContext;
import dev.millrace.connector.api.ReadContext.Purpose;
import dev.millrace.connector.files.internal.FileFrames;
import dev.millrace.connector.files.landing.Checksums;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.landing.LandingZone;
import dev.millrace.connector.files.landing.SourceCleaner;
import dev.millrace.connector.files.options.FileRead;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.engine.spark.SparkSettings;
import dev.millrace.engine.spark.stream.BatchStreams;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.engine.storage.StorageSettings;
import dev.millrace.report.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Opens the reads of files in one plan of a query. */
final class FileInputs implements ReadContext.Progress {
    private final ReadState readState;

    /**
     * @param notes takes warnings, also while a stream runs
     * @param rescued null unless the query's rows are committed
     */
    FileInputs(FileSchemaCache schemaCache, Consumer<Problem> notes, Purpose purpose, @Nullable RescuedValues rescued) {
        this.readState = new ReadState(schemaCache, notes, purpose, rescued, new AtomicBoolean());
    }

    /** Those of one plan of a query. */
    static FileInputs of(ReadContext context) {
        return context.sharedInPlan(FileInputs.class, () -> {
            RescuedValues rescued = context.write()
                    .map(write -> new RescuedValues(
                            context.spark(),
                            context.flow().orElseThrow().flow(),
                            context.flow().orElseThrow().rescued(),
                            context.purpose() == Purpose.VIEW,
                            write.cover(),
                            context::warn))
                    .orElse(null);
            var inputs = new FileInputs(
                    context.sharedInUpdate(FileSchemaCache.class, FileSchemaCache::new),
                    context::warn,
                    context.purpose(),
                    rescued);
            context.report(inputs);
            return inputs;
        });
    }

    @Override
    public long takeRescued() {
        return readState.rescued() == null ? 0 : readState.rescued().take();
    }

    @Override
    public boolean waits() {
        return readState.waits().get();
    }

    /**
     * For a batch read, or to check a stream. It writes nothing, and a stream opened so cannot be started.
     *
     * @param state the stream's own folder, if it may have run before
     */
    public Dataset<Row> open(SparkSession spark, FileRead read, @Nullable Path state) {
        SchemaStore store = state == null || !read.streaming() ? null : new SchemaStore(stateFiles(spark), state);
        var input = FileInput.resolve(spark, read, store, readState);
        if (!read.streaming()) {
            return FileFrames.batch(spark, input.scanAll());
        }
        return BatchStreams.of(spark, input.schema(), "files[" + read.path() + "]", checkpoint -> {
            throw new IllegalStateException("This stream was opened only to be checked: " + read.path());
        });
    }

    /**
     * For a stream that will run.
     *
     * @param state a folder for this one read
     * @param written whether any table has committed a batch id
     * @param until if the flow was told where to start: it passes over the files that are there then, and no newer than this
     */
    public Dataset<Row> open(
            SparkSession spark, FileRead read, Path state, LongPredicate written, @Nullable Long until) {
        StateFiles files = stateFiles(spark);
        // Before anything can make the flow wait: files that arrive while it waits did not exist at its start.
        FileLedger.recordStart(files, state, () -> FileInput.passedOverAtStart(spark, read, until));
        var store = new SchemaStore(files, state);
        var input = FileInput.resolve(spark, read, store, readState);
        store.save(input.options(), input.columns());
        return BatchStreams.of(spark, input.schema(), "files[" + read.path() + "]", folder -> {
            var checkpoint = new SourceCheckpoint(files, folder);
            var ledger = new FileLedger(files, state, folder.getName());
            return new FileStream(spark, input, store, ledger, checkpoint, written, readState);
        });
    }

    /**
     * The read's files, listed without Spark. Empty if the read has work even while they stay the same: it waits for its
     * first, or cleans them away as they age.
     */
    public static Optional<List<LandedFile>> settled(FileRead read, Map<String, String> settings) {
        ReadOptions options = read.checked().options(settings.getOrDefault("spark.sql.session.timeZone", "UTC"), true);
        Configuration hadoop = StorageSettings.hadoop(settings);
        LandingZone landing = new LandingZone(read.path(), options, hadoop);
        if (SourceCleaner.of(options, landing, hadoop).isPresent()) {
            return Optional.empty();
        }
        // With the uploads, so that the flow runs and tells of a new one.
        return Optional.of(landing.listing())
                .filter(found -> !found.files().isEmpty())
                .map(found -> Stream.concat(found.files().stream(), found.uploads().stream())
                        .toList());
    }

    /**
     * The files that the stream has taken, and that a new start would not find as they were. Those of a last batch that no table holds,
     * such as one that a bad file has stopped, do not count.
     *
     * @param checkpoint that of the flow
     * @param written whether any table has committed a batch id
     */
    public static List<String> gone(
            SparkSession spark, FileRead read, Path state, Path checkpoint, LongPredicate written) {
        StateFiles files = stateFiles(spark);
        Configuration hadoop = SparkSettings.hadoop(spark);
        var landing = new LandingZone(read.path(), FileInput.options(spark, read), hadoop);
        return FileLedger.sources(files, state).stream()
                .map(source -> new FileLedger(files, state, source)
                        .asOf(new SourceCheckpoint(files, new Path(checkpoint, "sources/" + source))
                                .writtenOffset(written)
                                .orElse(Long.MAX_VALUE)))
                .flatMap(ledger -> new RemovedFiles(landing, new Checksums(hadoop), ledger).gone().stream())
                .map(LandedFile::display)
                .distinct()
                .sorted()
                .toList();
    }

    private static StateFiles stateFiles(SparkSession spark) {
        return new StateFiles(SparkSettings.hadoop(spark));
    }
}
