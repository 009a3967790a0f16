package dev.millrace.runner.plan;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.connector.ConnectorFailures;
import dev.millrace.runner.connector.ConnectorOptions;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.jdbc.JdbcTable;
import dev.millrace.runner.push.inbox.InboxBatches;
import dev.millrace.runner.spark.SparkErrors;
import dev.millrace.runner.table.Writer;
import java.util.Map;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.types.StructType;

/** Opens databases, pushed rows, and whatever Spark's own connectors read. */
record ExternalReads(Writer writer) {
    Dataset<Row> open(SparkSession spark, Input.External origin, boolean streaming) {
        try {
            if (origin instanceof Input.Database database) {
                return JdbcTable.open(spark, database.read(), writer);
            } else if (origin instanceof Input.Pushed pushed) {
                return InboxBatches.open(spark, pushed.table(), StructType.fromDDL(pushed.columns()), writer);
            }
            return connect(spark, (Input.Connector) origin, streaming);
        } catch (Exception e) {
            // Spark reports a database that is down as a mistake in the query, which would never be retried.
            throw ConnectorFailures.explained(e);
        }
    }

    private static Dataset<Row> connect(SparkSession spark, Input.Connector source, boolean streaming) {
        String schema = source.schema();
        Map<String, String> options = ConnectorOptions.ready(spark, source.options());
        try {
            if (!streaming) {
                DataFrameReader reader = spark.read().format(source.format()).options(options);
                return (schema == null ? reader : reader.schema(schema))
                        .load(source.paths().toArray(String[]::new));
            }
            DataStreamReader reader = spark.readStream().format(source.format()).options(options);
            source.paths().forEach(path -> reader.option("path", path));
            return (schema == null ? reader : reader.schema(schema)).load();
        } catch (IllegalArgumentException e) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "The format %s refuses its options: %s".formatted(source.format(), SparkErrors.summary(e)),
                    "Correct them.");
        }
    }
}
