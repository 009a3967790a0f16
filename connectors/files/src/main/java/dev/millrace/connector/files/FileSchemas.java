package dev.millrace.connector.files;

import dev.millrace.connector.files.internal.InferenceJob;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.options.DataFormat;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Finds the columns of each file. */
record FileSchemas(SparkSession spark, ReadOptions options, FileSchemaCache cache, Consumer<Problem> notes) {

    /**
     * By path, in the order of the files. One that the options say to skip as corrupt or missing is left out.
     *
     * @param settled columns whose types are of no interest, which can spare reading the rows
     */
    Map<String, StructType> of(List<LandedFile> files, Set<String> settled) {
        var shapes = new HashMap<String, StructType>();
        var unknown = new ArrayList<LandedFile>();
        for (LandedFile file : files) {
            Optional.ofNullable(cache.get(options, file))
                    .ifPresentOrElse(shape -> shapes.put(file.path(), shape), () -> unknown.add(file));
        }
        var distinct = new HashMap<StructType, StructType>();
        for (InferenceJob.Finding finding : InferenceJob.run(spark, options, unknown, settled)) {
            if (finding.shape() != null) {
                StructType shape = distinct.computeIfAbsent(finding.shape(), same -> same);
                shapes.put(finding.file().path(), shape);
                if (settled.isEmpty() || options.format() != DataFormat.CSV) {
                    cache.put(options, finding.file(), shape);
                }
            } else if (finding.skipped()) {
                String cause = Objects.requireNonNull(finding.fault()).problem().message();
                notes.accept(new Problem(Reason.Ignored, cause, "It is skipped, as the options ask.", null));
            } else {
                throw Objects.requireNonNull(finding.fault());
            }
        }
        var ordered = new LinkedHashMap<String, StructType>();
        files.forEach(file -> ordered.compute(file.path(), (path, unused) -> shapes.get(path)));
        return ordered;
    }
}
