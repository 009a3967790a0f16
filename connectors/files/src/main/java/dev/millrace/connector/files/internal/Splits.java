package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.landing.Compression;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.options.DataFormat;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.engine.spark.SparkSettings;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Decides which files several tasks may share. A task that starts inside a record of several lines would misread it, so a
 * large file of CSV or JSON is first searched for one. The first line that leaves a quote open does start a record, so the
 * search can itself be shared.
 */
final class Splits {
    private record Part(LandedFile file, long start, long length) implements Serializable {}

    private final Scan scan;
    private @Nullable Set<Path> byLine;

    Splits(Scan scan) {
        this.scan = scan;
    }

    synchronized boolean allows(SparkSession spark, Path path) {
        ReadOptions options = scan.options();
        if (!FormatReader.splits(options) || isCompressed(path.toString())) {
            return false;
        } else if (options.has("multiLine")
                || (options.format() != DataFormat.CSV && options.format() != DataFormat.JSON)) {
            return true;
        } else if (byLine == null) {
            byLine = largeFilesByLine(spark);
        }
        return byLine.contains(path);
    }

    private Set<Path> largeFilesByLine(SparkSession spark) {
        ReadOptions options = scan.options();
        long openCost = spark.sessionState().conf().filesOpenCostInBytes();
        long total =
                scan.files().stream().mapToLong(file -> file.size() + openCost).sum();
        long size = FilePartition.maxSplitBytes(spark, (scala.Function0<Object>) () -> total);
        var parts = new ArrayList<Part>();
        var paths = new HashSet<Path>();
        for (LandedFile file : scan.files()) {
            if (file.size() > size && !isCompressed(file.path())) {
                paths.add(new Path(file.path()));
                // The first record tells how JSON is laid out.
                long step = options.format() == DataFormat.JSON ? file.size() : size;
                for (long start = 0; start < file.size(); start += step) {
                    parts.add(new Part(file, start, Math.min(step, file.size() - start)));
                }
            }
        }
        if (!parts.isEmpty()) {
            var hadoop = SerializableConfiguration.broadcast(spark.sparkContext(), SparkSettings.hadoop(spark));
            List<Part> spanning = JavaSparkContext.fromSparkContext(spark.sparkContext())
                    .parallelize(parts, parts.size())
                    .filter(part -> spansLines(part, options, hadoop.value().value()))
                    .collect();
            spanning.forEach(part -> paths.remove(new Path(part.file().path())));
        }
        return paths;
    }

    private boolean isCompressed(String path) {
        return Compression.of(path, scan.options()) != Compression.NONE;
    }

    private static boolean spansLines(Part part, ReadOptions options, Configuration hadoop) {
        FileSlice slice = FileSlice.whole(part.file(), hadoop, options).cut(part.start(), part.length());
        try {
            return FormatReader.of(options).spansLines(slice);
        } catch (IOException | RuntimeException e) {
            // One task is right for any file, and will report the fault as the options ask.
            return true;
        }
    }
}
