package dev.millrace.runner.files;

import dev.millrace.report.Problem;
import dev.millrace.runner.files.landing.LandedFile;
import dev.millrace.runner.files.landing.Landing;
import dev.millrace.runner.files.landing.SourceCleaner;
import dev.millrace.runner.files.options.FileRead;
import dev.millrace.runner.files.options.ReadOptions;
import dev.millrace.runner.spark.formats.FileFrames;
import dev.millrace.runner.spark.stream.OwnStreams;
import dev.millrace.runner.storage.StateFiles;
import dev.millrace.runner.storage.StorageSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.ToLongFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Opens the reads of files in one update. What it learns of a file's columns serves all later reads of that file. */
public final class FileInputs {
    private final SurveyCache surveys = new SurveyCache();
    private final Consumer<Problem> notes;

    /** @param notes takes warnings, also while a stream runs */
    public FileInputs(Consumer<Problem> notes) {
        this.notes = notes;
    }

    /**
     * For a batch read, or to check a stream. It writes nothing, and a stream opened so cannot be started.
     *
     * @param state the stream's own folder, if it may have run before
     */
    public Dataset<Row> open(SparkSession spark, FileRead read, @Nullable Path state) {
        SchemaStore store = state == null || !read.streaming() ? null : new SchemaStore(stateFiles(spark), state);
        var input = FileInput.resolve(spark, read, store, surveys, notes);
        if (!read.streaming()) {
            return FileFrames.batch(spark, input.scanAll());
        }
        return OwnStreams.of(spark, input.schema(), "files[" + read.path() + "]", checkpoint -> {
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
        var input = FileInput.resolve(spark, read, store, surveys, notes);
        store.save(input.options(), input.columns());
        return OwnStreams.of(spark, input.schema(), "files[" + read.path() + "]", folder -> {
            var checkpoint = new SourceCheckpoint(files, folder);
            var ledger = new FileLedger(files, state, folder.getName());
            return new FileStream(spark, input, store, ledger, checkpoint, written, notes);
        });
    }

    /**
     * The read's files, listed without Spark. Empty if the read has work even while they stay the same: it waits for its
     * first, or cleans them away as they age.
     */
    public static Optional<List<LandedFile>> settled(FileRead read, Map<String, String> settings) {
        ReadOptions options = read.checked().options(settings.getOrDefault("spark.sql.session.timeZone", "UTC"), true);
        Configuration hadoop = StorageSettings.hadoop(settings);
        Landing landing = new Landing(read.path(), options, hadoop);
        return SourceCleaner.of(options, landing, hadoop).isPresent()
                ? Optional.empty()
                : Optional.of(landing.list()).filter(files -> !files.isEmpty());
    }

    /** The files that the stream has taken, and that a new start would not find. Its last batch counts as written. */
    public static List<String> gone(SparkSession spark, FileRead read, Path state) {
        return gone(spark, read, state, source -> Long.MAX_VALUE);
    }

    /**
     * The same, without the files of a last batch that no table holds, such as one that a bad file has stopped.
     *
     * @param checkpoint that of the flow
     * @param written whether any table has committed a batch id
     */
    public static List<String> gone(
            SparkSession spark, FileRead read, Path state, Path checkpoint, LongPredicate written) {
        return gone(
                spark,
                read,
                state,
                source -> new SourceCheckpoint(stateFiles(spark), new Path(checkpoint, "sources/" + source))
                        .writtenOffset(written)
                        .orElse(Long.MAX_VALUE));
    }

    private static List<String> gone(SparkSession spark, FileRead read, Path state, ToLongFunction<String> offset) {
        StateFiles files = stateFiles(spark);
        var landing = new Landing(read.path(), FileInput.options(spark, read), FileFrames.hadoop(spark));
        return FileLedger.sources(files, state).stream()
                .flatMap(source ->
                        new Departures(landing, new FileLedger(files, state, source).asOf(offset.applyAsLong(source)))
                                .gone().stream())
                .map(LandedFile::display)
                .distinct()
                .sorted()
                .toList();
    }

    private static StateFiles stateFiles(SparkSession spark) {
        return new StateFiles(FileFrames.hadoop(spark));
    }
}
