package dev.millrace.connector.api;

import dev.millrace.engine.model.TableName;
import org.apache.spark.sql.SparkSession;

/**
 * One stream of a flow that may have run before.
 *
 * @param number its place among the query's streams. Spark numbers them by its plan, which nearly always has that order.
 * @param keepsVersions whether the table keeps a row after a later one with its key
 */
public record StreamHistory(SparkSession spark, FlowStorage flow, TableName table, int number, boolean keepsVersions) {}
