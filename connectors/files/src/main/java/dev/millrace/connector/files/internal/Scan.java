package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.landing.PartitionFolders;
import dev.millrace.connector.files.options.ReadOptions;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Files to read, and the columns to read them into.
 *
 * @param shapes the columns that each file itself has, by path; asked for only by formats that need them
 * @param grownFrom by path, the size that a file had when its earlier rows were read
 * @param rescueTarget null if rescued values are neither counted nor copied
 */
public record Scan(
        ReadOptions options,
        StructType schema,
        PartitionFolders folders,
        List<LandedFile> files,
        Supplier<Map<String, StructType>> shapes,
        Map<String, Long> grownFrom,
        @Nullable RescueTarget rescueTarget) {}
