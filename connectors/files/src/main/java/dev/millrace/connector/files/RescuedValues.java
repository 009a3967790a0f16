package dev.millrace.connector.files;

import dev.millrace.connector.api.RescuedCover;
import dev.millrace.connector.files.internal.RescueTarget;
import dev.millrace.connector.files.internal.RescueTarget.Part;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.engine.spark.SparkSettings;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/**
 * Counts a flow's rows that have rescued values, and keeps copies of them.
 *
 * <p>Each task writes a part and reports it. Before the batch is committed, the parts are joined into one file for each
 * version of a landed file. So neither a slice that is computed twice nor a replayed batch doubles a row.
 */
final class RescuedValues {
    private final String flow;
    private final Path folder;
    private final RescuedFolder copies;
    private final boolean replaces;
    private final RescueTarget target;
    private final Consumer<Problem> notes;
    private volatile boolean scanned;

    /** @param replaces whether each batch replaces all rows of those before it */
    RescuedValues(
            SparkSession spark,
            String flow,
            Path folder,
            boolean replaces,
            RescuedCover cover,
            Consumer<Problem> notes) {
        this.flow = flow;
        this.folder = folder;
        this.copies = new RescuedFolder(SparkSettings.hadoop(spark), folder);
        this.replaces = replaces;
        this.target = new RescueTarget(
                spark.sparkContext().collectionAccumulator(), copies.parts().toString(), cover);
        this.notes = notes;
    }

    /** For a scan of the flow. */
    RescueTarget target() {
        scanned = true;
        return target;
    }

    /** The number of rows since the last call, whose copies are in place afterwards. */
    long take() {
        Map<String, List<Part>> byFile =
                target.take().stream().collect(Collectors.groupingBy(part -> part.file() + ".json"));
        if (replaces && scanned) {
            copies.retain(byFile.keySet());
        }
        if (byFile.isEmpty()) {
            return 0;
        }
        copies.prepare(target.cover());
        long rows = 0;
        for (Map.Entry<String, List<Part>> file : byFile.entrySet()) {
            var merger = new RescuedPartMerger(copies, file.getValue());
            copies.publish(file.getKey(), merger::writeTo);
            rows += merger.rows();
        }
        copies.deleteParts();
        notes.accept(warning());
        return rows;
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
                        .formatted(
                                target.cover().hides()
                                        ? "their places in the files, and those that no policy covers,"
                                        : "them",
                                path),
                null);
    }
}
