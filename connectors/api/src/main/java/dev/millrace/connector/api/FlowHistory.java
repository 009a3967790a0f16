package dev.millrace.connector.api;

import java.util.List;
import java.util.function.LongPredicate;
import org.apache.spark.sql.SparkSession;

/**
 * A flow that has written to a table, and may since have been changed, renamed or removed.
 *
 * @param written whether the table has its batch of that number
 * @param read the identities of what it has read
 * @param former those of them that no flow of the table reads any more, and that are no tables in a catalog
 * @param sources those that the table's flows now have
 */
public record FlowHistory(
        SparkSession spark,
        FlowStorage flow,
        LongPredicate written,
        List<String> read,
        List<String> former,
        List<Source> sources) {}
