package dev.millrace.runner.spark;

import dev.millrace.runner.storage.StorageSettings;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Starts Spark, the same way on a laptop and in a driver pod. */
public final class Sessions {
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
            Map.entry("spark.sql.artifact.isolation.enabled", "false"),
            Map.entry("spark.sql.codegen.cache.maxEntries", "2000"),
            // INT96 has no statistics and is not what the Delta protocol asks of new files.
            Map.entry("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS"),
            // A flow's ledger is a set of Delta transaction ids. From the checksum file they are read with no job.
            Map.entry("spark.databricks.delta.setTransactionsInCrc.maxAllowed", "2000"));

    private static final Map<String, String> FIXED = Map.of(
            "spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension",
            "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog",
            // Parameters are filled in before parsing. Spark's own ${env:..} would put secrets into error messages.
            "spark.sql.variable.substitute", "false");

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
            settings.putAll(FIXED);
            int cores = cores(settings);
            settings.putIfAbsent("spark.sql.shuffle.partitions", String.valueOf(Math.max(2, cores)));
            settings.putIfAbsent("spark.databricks.delta.snapshotPartitions", String.valueOf(Math.max(1, cores / 2)));
            SparkSession.Builder builder = SparkSession.builder();
            settings.forEach(builder::config);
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
