package dev.millrace.engine.execution;

import dev.millrace.engine.execution.internal.AtomicCheckpointFiles;
import dev.millrace.engine.execution.internal.CaseMappings;
import dev.millrace.engine.execution.internal.MillraceExtension;
import dev.millrace.engine.spark.SparkSettings;
import dev.millrace.engine.storage.StorageSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Starts Spark, the same way on a laptop and in a driver pod. */
public final class Sessions {
    /** Above this, Spark keeps only the average size of most blocks, by which it joins partitions less well. */
    private static final int MOST_PARTITIONS = 2000;

    private static final Map<String, String> DEFAULTS = Map.ofEntries(
            Map.entry("spark.app.name", "millrace"),
            Map.entry("spark.ui.enabled", "false"),
            Map.entry("spark.ui.showConsoleProgress", "false"),
            // The status store is kept even without the UI, and a continuous driver runs for months.
            Map.entry("spark.ui.retainedJobs", "100"),
            Map.entry("spark.ui.retainedStages", "100"),
            Map.entry("spark.ui.retainedTasks", "5000"),
            Map.entry("spark.sql.ui.retainedExecutions", "50"),
            Map.entry("spark.sql.streaming.ui.retainedQueries", "20"),
            Map.entry("spark.sql.session.timeZone", "UTC"),
            Map.entry("spark.sql.sources.default", "delta"),
            Map.entry(
                    "spark.hadoop.spark.sql.streaming.checkpointFileManagerClass",
                    AtomicCheckpointFiles.class.getName()),
            Map.entry("spark.python.daemon.module", "millrace.daemon"),
            Map.entry("spark.sql.artifact.isolation.enabled", "false"),
            Map.entry("spark.sql.codegen.cache.maxEntries", "2000"),
            // Up to this many partitions a task opens a file for each, however few rows it has.
            Map.entry("spark.shuffle.sort.bypassMergeThreshold", "16"),
            // A stream that meets a widened column then stops and is planned again, as for a new column.
            Map.entry("spark.databricks.delta.typeWidening.enableStreamingSchemaTracking", "false"),
            // A stream then reads old files by the table's present columns, as a batch query does. A query that names a
            // dropped or renamed column fails as it is planned, and DroppedColumns sees to one that has it from a star.
            Map.entry(
                    "spark.databricks.delta.streaming.unsafeReadOnIncompatibleColumnMappingSchemaChanges.enabled",
                    "true"),
            // INT96 has no statistics and is not what the Delta protocol asks of new files.
            Map.entry("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS"),
            // A flow's ledger is a set of Delta transaction ids. From the checksum file they are read with no job.
            Map.entry("spark.databricks.delta.setTransactionsInCrc.maxAllowed", "2000"));

    /** Ours replaces the parser, and so comes before Delta's, which wraps it. The user's own follow. */
    private static final List<String> EXTENSIONS =
            List.of(MillraceExtension.class.getName(), "io.delta.sql.DeltaSparkSessionExtension");

    private static @Nullable SparkSession started;

    private Sessions() {}

    /** The JVM's one session. Only the first call's settings count. */
    public static synchronized SparkSession start(Map<String, String> sparkSettings) {
        if (started == null) {
            Map<String, String> settings = new HashMap<>(DEFAULTS);
            if (!sparkSettings.containsKey("spark.master")) {
                settings.put("spark.master", "local[*]");
                settings.put("spark.driver.host", "127.0.0.1");
                settings.put("spark.driver.bindAddress", "127.0.0.1");
            }
            settings.put("spark.sql.warehouse.dir", System.getProperty("java.io.tmpdir") + "/millrace-warehouse");
            settings.putAll(StorageSettings.spark());
            settings.putAll(sparkSettings);
            settings.putAll(SparkSettings.FIXED);
            settings.put(
                    SparkSettings.EXTENSIONS,
                    Stream.concat(
                                    EXTENSIONS.stream(),
                                    SparkSettings.extensions(settings.getOrDefault(SparkSettings.EXTENSIONS, ""))
                                            .stream())
                            .distinct()
                            .collect(Collectors.joining(",")));
            int cores = cores(settings);
            SparkSettings.followPartitions(settings);
            // A stateful stream keeps this number for life, and pays for each partition in each batch.
            settings.putIfAbsent(SparkSettings.PARTITIONS, String.valueOf(Math.max(2, cores)));
            // Other shuffles start with this many, which adaptive execution joins by size: to one, if there is little.
            settings.putIfAbsent(
                    SparkSettings.INITIAL_PARTITIONS,
                    String.valueOf(Math.max(cores, Math.min(32 * cores, MOST_PARTITIONS))));
            settings.putIfAbsent("spark.databricks.delta.snapshotPartitions", String.valueOf(Math.max(1, cores / 2)));
            settings.putIfAbsent("spark.sql.sources.parallelPartitionDiscovery.parallelism", String.valueOf(4 * cores));
            SparkSession.Builder builder = SparkSession.builder();
            settings.forEach(builder::config);
            if (settings.getOrDefault("spark.master", "").startsWith("local")) {
                builder.withExtensions(CaseMappings::install);
            }
            started = builder.getOrCreate();
        }
        return started;
    }

    /** The most tasks that can ever run at once. */
    private static int cores(Map<String, String> settings) {
        String executors =
                settings.getOrDefault("spark.dynamicAllocation.maxExecutors", settings.get("spark.executor.instances"));
        return executors == null
                ? Runtime.getRuntime().availableProcessors()
                : Integer.parseInt(executors) * Integer.parseInt(settings.getOrDefault("spark.executor.cores", "1"));
    }
}
