package dev.millrace.runner.files;

import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.runner.files.landing.LandedFile;
import dev.millrace.runner.spark.formats.FileFrames;
import dev.millrace.runner.spark.formats.Rescues;
import dev.millrace.runner.spark.formats.Rescues.Part;
import dev.millrace.runner.storage.StateFiles;
import java.io.InputStream;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/**
 * Counts a flow's rows that have rescued values, and keeps copies of them.
 *
 * <p>Each task writes a draft and reports it. Before the batch is committed, one draft for each slice is joined into one
 * file for each version of a landed file. So neither a slice that is computed twice nor a replayed batch doubles a row.
 */
final class RescuedValues {
    private final String flow;
    private final Path folder;
    private final Path drafts;
    private final boolean replaces;
    private final Configuration hadoop;
    private final Rescues rescues;
    private final Consumer<Problem> notes;
    private volatile boolean scanned;

    /**
     * @param replaces whether each batch replaces all rows of those before it
     * @param guarded whether a policy hides values of the flow's table, which the copies then leave out
     */
    RescuedValues(
            SparkSession spark, String flow, Path folder, boolean replaces, boolean guarded, Consumer<Problem> notes) {
        this.flow = flow;
        this.folder = folder;
        this.drafts = new Path(folder, "_drafts");
        this.replaces = replaces;
        this.hadoop = FileFrames.hadoop(spark);
        this.rescues = new Rescues(spark.sparkContext().collectionAccumulator(), drafts.toString(), guarded);
        this.notes = notes;
    }

    /** For a scan of the flow. */
    Rescues rescues() {
        scanned = true;
        return rescues;
    }

    /** The number of rows since the last call, whose copies are in place afterwards. */
    long take() {
        Map<String, Collection<Part>> byFile = once(rescues.take());
        var files = new StateFiles(hadoop);
        if (replaces && scanned) {
            files.list(folder).stream()
                    .filter(old -> !old.getName().equals(drafts.getName()) && !byFile.containsKey(old.getName()))
                    .forEach(files::delete);
        }
        if (byFile.isEmpty()) {
            return 0;
        }
        byFile.forEach((name, parts) -> files.publish(new Path(folder, name), out -> {
            for (Part part : parts) {
                try (InputStream in = drafts.getFileSystem(hadoop).open(new Path(drafts, part.draft()))) {
                    in.transferTo(out);
                }
            }
        }));
        files.delete(drafts);
        notes.accept(warning());
        return byFile.values().stream().mapToLong(RescuedValues::rows).sum();
    }

    /** Two scans of a file may split it differently, so the parts of one are taken. */
    private static Map<String, Collection<Part>> once(List<Part> reported) {
        var scans = new HashMap<List<String>, Map<Long, Part>>();
        for (Part part : reported) {
            scans.computeIfAbsent(List.of(part.file(), part.scan()), any -> new TreeMap<>())
                    .merge(part.start(), part, (one, other) -> one.rows() >= other.rows() ? one : other);
        }
        return scans.entrySet().stream()
                .collect(Collectors.toMap(
                        scan -> scan.getKey().get(0) + ".json",
                        scan -> scan.getValue().values(),
                        BinaryOperator.maxBy(Comparator.comparingLong(RescuedValues::rows))));
    }

    private static long rows(Collection<Part> parts) {
        return parts.stream().mapToLong(Part::rows).sum();
    }

    /** It has no number, so that a stream which keeps running warns once. */
    private Problem warning() {
        String path = LandedFile.display(folder.toString())
                .replaceAll("[*?\\[{\\\\]", "\\\\\\\\$0")
                .replace("'", "\\'");
        return new Problem(
                Reason.ValuesRescued,
                "The flow %s has rescued values that their columns could not take. Its rescuedRows counts those rows."
                        .formatted(flow),
                "See %s with: millrace sql \"SELECT * FROM read_files('%s')\". To read such values into their columns, give those other types in schemaHints."
                        .formatted(rescues.guarded() ? "their places in the files" : "them", path),
                null);
    }
}
