package dev.millrace.runner.plan;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.files.options.PlainReader;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.spark.formats.FileFrames;
import dev.millrace.runner.storage.Digest;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.spark.sql.SparkSession;

/**
 * Decides, for one plan of a flow, whether Millrace's reader or Spark's is behind a read by one of PySpark's readers of files.
 * Neither can go on from the other's offsets, so a stream keeps its reader for as long as it keeps its checkpoint.
 */
public final class FileSources {
    private final SparkSession spark;
    private final FlowFolders folders;
    private final String flow;
    private final boolean usesState;
    private final boolean runs;
    private final Map<String, Integer> opened = new ConcurrentHashMap<>();

    FileSources(SparkSession spark, FlowFolders folders, String flow, boolean usesState, boolean runs) {
        this.spark = spark;
        this.folders = folders;
        this.flow = flow;
        this.usesState = usesState;
        this.runs = runs;
    }

    Input choose(Input input) {
        boolean onlySpark = input.origin() instanceof Input.Connector other
                && PlainReader.formatOf(other.format()).isPresent();
        if (!input.streaming()
                || !usesState
                || !(onlySpark || input.plainReader().isPresent())) {
            return withoutState(spark, input);
        }
        Path own = new Path(folders.files(flow), prefix(input) + 0);
        boolean hasOwn = folders.writer().files().exists(own);
        if (hasOwn && folders.hasStarted(flow)) {
            if (onlySpark) {
                throw new ProblemException(
                        Reason.InvalidOption,
                        "The stream of %s has an option that needs Spark's own reader, and was started without it."
                                .formatted(input.dataset()),
                        "Remove or correct the option that the warning names, or refresh the table fully.");
            }
            return input;
        }
        Input chosen = hasSparksOffset() ? input.bySpark() : withoutState(spark, input);
        if (hasOwn && runs && chosen.plainReader().isEmpty()) {
            folders.writer().fence().run();
            folders.writer().files().delete(own);
        }
        return chosen;
    }

    /** The folder for the next stream that Millrace reads. The names are stored. */
    Path nextState(Input stream) {
        String prefix = stream.plainReader().isPresent() ? prefix(stream) : "";
        return new Path(folders.files(flow), prefix + (opened.merge(prefix, 1, Integer::sum) - 1));
    }

    private static String prefix(Input stream) {
        return "reader-%x-".formatted(Digest.of(stream.source()));
    }

    private boolean hasSparksOffset() {
        TreeSet<Long> planned = folders.batches(flow, "offsets");
        return !planned.isEmpty()
                && folders.writer()
                        .files()
                        .content(new Path(folders.checkpoint(flow), "offsets/" + planned.last()))
                        .filter(bytes -> new String(bytes, StandardCharsets.UTF_8).contains("{\"logOffset\":"))
                        .isPresent();
    }

    /**
     * Only Spark knows which files in the folder of one of its streaming sinks are committed. And for a batch read of a path
     * that is missing, it raises the error that code may catch.
     */
    public static Input withoutState(SparkSession spark, Input input) {
        List<String> paths = input.plainReader().map(PlainReader::paths).orElse(List.of());
        if (paths.isEmpty()) {
            return input;
        }
        Configuration hadoop = FileFrames.hadoop(spark);
        try {
            for (String written : paths) {
                Path path = new Path(written);
                FileSystem fs = path.getFileSystem(hadoop);
                FileStatus[] found = fs.globStatus(path);
                boolean missing = found == null || found.length == 0;
                if (missing
                        ? !input.streaming()
                        : found[0].isDirectory() && fs.exists(new Path(path, "_spark_metadata"))) {
                    return input.bySpark();
                }
            }
            return input;
        } catch (IOException | IllegalArgumentException e) {
            throw new ProblemException(
                    e instanceof IOException && !(e instanceof UnsupportedFileSystemException)
                            ? Reason.StorageUnavailable
                            : Reason.SourceNotFound,
                    "Could not list %s (%s).".formatted(input.dataset(), e.getMessage()),
                    "Check the path and its mappings, that it can be reached, and that this user has the rights to it.");
        }
    }
}
