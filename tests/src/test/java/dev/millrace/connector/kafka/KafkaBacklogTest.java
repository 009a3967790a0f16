package dev.millrace.connector.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.engine.execution.Sessions;
import dev.millrace.engine.flows.internal.StreamBacklog;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.report.Backlog;
import dev.millrace.servers.Kafka;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class KafkaBacklogTest {
    @Test
    void isTheRecordsAfterTheLastBatch(@TempDir Path server) throws Exception {
        SparkSession spark = Sessions.start(Map.of());
        try (Kafka kafka = new Kafka(server)) {
            Map<String, String> broker = Map.of("kafka.bootstrap.servers", kafka.address());
            spark.range(5)
                    .selectExpr("'words' AS topic", "string(id) AS value")
                    .write()
                    .format("kafka")
                    .options(broker)
                    .save();
            StreamingQuery query = spark.readStream()
                    .format("kafka")
                    .options(broker)
                    .options(Map.of("subscribe", "words", "startingOffsets", "earliest", "maxOffsetsPerTrigger", "2"))
                    .load()
                    .writeStream()
                    .format("noop")
                    .trigger(Trigger.ProcessingTime("36500 days"))
                    .start();
            try {
                await().atMost(Duration.ofMinutes(1)).until(() -> query.lastProgress() != null);
                assertThat(StreamBacklog.of(
                                query,
                                List.of(new KafkaSource(List.of(), broker, null, true)),
                                new StateFiles(new Configuration())))
                        .contains(new Backlog(null, null, 3L));
            } finally {
                query.stop();
            }
        }
    }
}
