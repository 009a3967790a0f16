package dev.millrace.runner.external;

import dev.millrace.runner.connector.ConnectorFailures;
import dev.millrace.runner.definition.CdcDefinition;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.jdbc.JdbcTable;
import dev.millrace.runner.kafka.KafkaCheckpoint;
import dev.millrace.runner.storage.StateFiles;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** Asks Kafka and databases whether they still have what a flow has read. */
public final class ExternalHistory {
    private ExternalHistory() {}

    /**
     * Says, as a clause, what the flow would not read again if it started afresh. Empty for a flow with other sources.
     *
     * @param restarted whether the table also has rows from before this checkpoint
     */
    public static Optional<String> lost(
            SparkSession spark, StateFiles files, FlowNode flow, Path checkpoint, boolean restarted) {
        CdcDefinition cdc = flow.definition().cdc();
        boolean keepsVersions = cdc == null || cdc.keepsHistory();
        Stream<String> topics = KafkaCheckpoint.of(files, flow, checkpoint).stream()
                .flatMap(stream -> stream.lost(spark, restarted, keepsVersions).stream());
        // A table that has only each key's last version is meant to be like the database.
        Stream<String> tables = flow.query().leaves().stream()
                .filter(input -> keepsVersions && input.streaming())
                .flatMap(input -> input.origin() instanceof Input.Database database
                        ? JdbcTable.lost(spark, database.read(), files, new Path(checkpoint, "sources/0")).stream()
                        : Stream.empty());
        try {
            return Stream.concat(topics, tables).findFirst();
        } catch (Exception e) {
            throw ConnectorFailures.explained(e);
        }
    }
}
