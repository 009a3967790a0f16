package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.engine.spark.SparkSettings;
import dev.millrace.report.ProblemException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/** Looks into files for their columns: on the driver while that is quicker than a job, otherwise on executors. */
public final class InferenceJob {
    private static final int DRIVER_FILES = 64;
    private static final long DRIVER_BYTES = 8 << 20;

    /** Holds a shape or a fault. */
    public record Finding(
            LandedFile file,
            @Nullable StructType shape,
            @Nullable ProblemException fault,
            boolean skipped) implements Serializable {}

    private InferenceJob() {}

    public static List<Finding> run(
            SparkSession spark, ReadOptions options, List<LandedFile> files, Set<String> settled) {
        if (files.isEmpty()) {
            return List.of();
        }
        Configuration hadoop = SparkSettings.hadoop(spark);
        if (files.size() <= DRIVER_FILES
                && files.stream().mapToLong(LandedFile::size).sum() <= DRIVER_BYTES) {
            return spark.withActive(() -> infer(options, files.iterator(), settled, hadoop));
        }
        JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        var shared = SerializableConfiguration.broadcast(spark.sparkContext(), hadoop);
        return SQLExecution.withSQLConfPropagated(
                (org.apache.spark.sql.classic.SparkSession) spark,
                () -> context.parallelize(
                                new ArrayList<>(files), Math.min(files.size(), 2 * context.defaultParallelism()))
                        .mapPartitions(part -> infer(
                                        options, part, settled, shared.value().value())
                                .iterator())
                        .collect());
    }

    private static List<Finding> infer(
            ReadOptions options, Iterator<LandedFile> files, Set<String> settled, Configuration hadoop) {
        FormatReader reader = FormatReader.of(options);
        var distinct = new HashMap<StructType, StructType>();
        var findings = new ArrayList<Finding>();
        files.forEachRemaining(file -> {
            try {
                StructType shape = reader.inferSchema(FileSlice.whole(file, hadoop, options), settled);
                findings.add(new Finding(file, distinct.computeIfAbsent(shape, same -> same), null, false));
            } catch (Exception e) {
                findings.add(new Finding(
                        file, null, ReadErrors.explain(file.path(), e, options), ReadErrors.isSkipped(e, options)));
            }
        });
        return findings;
    }
}
