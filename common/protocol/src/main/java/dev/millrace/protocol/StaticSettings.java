package dev.millrace.protocol;

import java.util.Set;

/** Which settings a driver takes only as its Spark starts. The operator has no Spark to ask, so a test compares this with Spark's answer. */
public final class StaticSettings {
    private static final Set<String> STATIC_SQL = Set.of(
            "spark.databricks.delta.catalog.update.threadPoolSize",
            "spark.databricks.delta.checkpointV2.threadpool.size",
            "spark.databricks.delta.clusteredTable.numClusteringColumnsLimit",
            "spark.databricks.delta.command.fileMaterializationLimit.softMax",
            "spark.databricks.delta.commitMetrics.threadPoolSize",
            "spark.databricks.delta.coordinatedCommits.getCommits.threadPoolSize",
            "spark.databricks.delta.merge.materializeSource.maxAttempts",
            "spark.databricks.delta.testOnly.dataFileNamePrefix",
            "spark.databricks.delta.testOnly.dvFileNamePrefix",
            "spark.sql.broadcastExchange.maxThreadThreshold",
            "spark.sql.cache.serializer",
            "spark.sql.catalog.spark_catalog.defaultDatabase",
            "spark.sql.catalogImplementation",
            "spark.sql.codegen.cache.maxEntries",
            "spark.sql.codegen.comments",
            "spark.sql.debug",
            "spark.sql.defaultUrlStreamHandlerFactory.enabled",
            "spark.sql.event.truncate.length",
            "spark.sql.extensions",
            "spark.sql.extensions.test.loadFromCp",
            "spark.sql.filesourceTableRelationCacheSize",
            "spark.sql.globalTempDatabase",
            "spark.sql.hive.thriftServer.singleSession",
            "spark.sql.legacy.sessionInitWithConfigDefaults",
            "spark.sql.metadataCacheTTLSeconds",
            "spark.sql.queryExecutionListeners",
            "spark.sql.resultQueryStage.maxThreadThreshold",
            "spark.sql.shuffleExchange.maxThreadThreshold",
            "spark.sql.sources.disabledJdbcConnProviderList",
            "spark.sql.sources.schemaStringLengthThreshold",
            "spark.sql.streaming.streamingQueryListeners",
            "spark.sql.streaming.ui.enabled",
            "spark.sql.streaming.ui.enabledCustomMetricList",
            "spark.sql.streaming.ui.retainedProgressUpdates",
            "spark.sql.streaming.ui.retainedQueries",
            "spark.sql.subquery.maxThreadThreshold",
            "spark.sql.ui.retainedExecutions",
            "spark.sql.warehouse.dir");

    private StaticSettings() {}

    public static boolean contains(String key) {
        // A process keeps each file system with the settings that it was opened with.
        return key.startsWith("fs.")
                || (key.startsWith("spark.")
                        && (STATIC_SQL.contains(key)
                                || !(key.startsWith("spark.sql.") || key.startsWith("spark.databricks."))));
    }
}
