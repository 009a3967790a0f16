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
 * <p>Each task writes a draft and reports it. Before the batch is committed, the drafts are joined into one file for each
 * version of a landed file. So neither a slice that is computed twice nor a replayed batch doubles a row.
 */
final class RescuedValues {
    private final String flow;
    private final Path folder;
    private final RescuedFolder copies;
    private final boolean replaces;
    private final RescueTarget rescues;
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
        this.rescues = new RescueTarget(
                spark.sparkContext().collectionAccumulator(), copies.drafts().toString(), cover);
        this.notes = notes;
    }

    /** For a scan of the flow. */
    RescueTarget rescues() {
        scanned = true;
        return rescues;
    }

    /** The number of rows since the last call, whose copies are in place afterwards. */
    long take() {
        Map<String, List<Part>> byFile =
                rescues.take().stream().collect(Collectors.groupingBy(part -> part.file() + ".json"));
        if (replaces && scanned) {
            copies.retain(byFile.keySet());
        }
        if (byFile.isEmpty()) {
            return 0;
        }
        copies.prepare(rescues.cover());
        long rows = 0;
        for (Map.Entry<String, List<Part>> file : byFile.entrySet()) {
            var drafts = new RescuedDrafts(copies, file.getValue());
            copies.publish(file.getKey(), drafts::writeTo);
            rows += drafts.rows();
        }
        copies.deleteDrafts();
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
                                rescues.cover().hides()
                                        ? "their places in the files, and those that no policy covers,"
                                        : "them",
                                path),
                null);
    }
}
