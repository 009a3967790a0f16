package dev.millrace.runner.files;

import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.files.landing.LandedFile;
import dev.millrace.runner.files.landing.Landing;
import dev.millrace.runner.files.landing.PartitionFolders;
import dev.millrace.runner.files.landing.SourceCleaner;
import dev.millrace.runner.files.options.DataFormat;
import dev.millrace.runner.files.options.FileRead;
import dev.millrace.runner.files.options.ReadOptions;
import dev.millrace.runner.spark.formats.FileFrames;
import dev.millrace.runner.spark.formats.Scan;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A read whose format and columns are known. */
final class FileInput {
    private static final String RESCUE_PATH_SETTING = "spark.databricks.sql.rescuedDataColumn.filePath.enabled";

    private final ReadOptions options;
    private final Landing landing;
    private final Optional<SourceCleaner> cleaner;
    private final Survey survey;
    private final Columns rules;
    private final StructType columns;
    private final Supplier<List<LandedFile>> listing;

    private FileInput(
            SparkSession spark,
            ReadOptions options,
            Survey survey,
            Landing landing,
            Supplier<List<LandedFile>> listing,
            Optional<StructType> stored) {
        this.options = options;
        this.landing = landing;
        this.cleaner = SourceCleaner.of(options, landing, FileFrames.hadoop(spark));
        this.survey = survey;
        this.listing = listing;
        this.rules = new Columns(options, landing, survey);
        this.columns =
                rules.complete(options.givenSchema().or(() -> stored).orElseGet(() -> rules.infer(listing.get())));
    }

    /** Lists the files only if the format or the columns are neither given nor stored. */
    static FileInput resolve(
            SparkSession spark,
            FileRead read,
            @Nullable SchemaStore store,
            SurveyCache cache,
            Consumer<Problem> notes) {
        ReadOptions typed = options(spark, read);
        var landing = new Landing(read.path(), typed, FileFrames.hadoop(spark));
        Supplier<List<LandedFile>> listing = com.google.common.base.Suppliers.memoize(landing::list);
        Optional<SchemaStore.Stored> stored = store == null ? Optional.empty() : store.load(typed);
        ReadOptions options = typed.has("format")
                ? typed
                : options(
                        spark,
                        read.withFormat(stored.map(SchemaStore.Stored::format)
                                .orElseGet(() -> detect(landing, listing.get()))));
        var survey = new Survey(spark, options, cache, notes);
        return new FileInput(spark, options, survey, landing, listing, stored.map(SchemaStore.Stored::struct));
    }

    static List<LandedFile> passedOverAtStart(SparkSession spark, FileRead read, @Nullable Long until) {
        ReadOptions options = options(spark, read);
        return until == null && options.flag("includeExistingFiles", true)
                ? List.of()
                : new Landing(read.path(), options, FileFrames.hadoop(spark))
                        .list().stream()
                                .filter(file -> until == null || file.modified() <= until)
                                .toList();
    }

    ReadOptions options() {
        return options;
    }

    Landing landing() {
        return landing;
    }

    Optional<SourceCleaner> cleaner() {
        return cleaner;
    }

    /** All columns but the one for rescued data. */
    StructType columns() {
        return columns;
    }

    StructType schema() {
        return options.rescuedColumn()
                .map(name -> columns.add(name, DataTypes.StringType))
                .orElse(columns);
    }

    /** The columns after the stream has met these files. */
    StructType evolve(List<LandedFile> files) {
        return rules.evolve(columns, files);
    }

    Scan scan(List<LandedFile> files) {
        var folders = new PartitionFolders(landing.root(), options);
        return new Scan(options, schema(), folders, files, () -> survey.of(files, Set.of()));
    }

    /** A missing folder is not taken for an empty one: a volume that failed to mount must not empty a view. */
    Scan scanAll() {
        if (listing.get().isEmpty() && !landing.exists()) {
            throw new ProblemException(landing.waiting());
        }
        return scan(listing.get());
    }

    static ReadOptions options(SparkSession spark, FileRead read) {
        return read.checked()
                .options(
                        spark.conf().get("spark.sql.session.timeZone"),
                        Boolean.parseBoolean(spark.conf().get(RESCUE_PATH_SETTING, "true")));
    }

    private static String detect(Landing landing, List<LandedFile> files) {
        if (files.isEmpty()) {
            throw new ProblemException(landing.waiting());
        }
        Optional<DataFormat> first = DataFormat.ofFile(files.get(0).path());
        for (LandedFile file : files) {
            if (first.isEmpty() || !DataFormat.ofFile(file.path()).equals(first)) {
                throw new ProblemException(
                        Reason.InvalidOption,
                        "The files' names do not agree on a format; see %s.".formatted(file.display()),
                        "Add the option format, and fileNamePattern if some files are to be left out.");
            }
        }
        return first.orElseThrow().label();
    }
}
