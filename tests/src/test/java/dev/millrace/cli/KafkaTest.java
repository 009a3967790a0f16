package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.servers.Kafka;
import dev.millrace.servers.Ports;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("integration")
class KafkaTest {
    @TempDir
    static Path server;

    private static Kafka kafka;
    private static KafkaProducer<String, String> producer;
    private Workspace workspace;

    @BeforeAll
    static void start() throws IOException {
        kafka = new Kafka(server);
        producer = kafka.producer();
    }

    @AfterAll
    static void stop() {
        producer.close();
        kafka.close();
    }

    @BeforeEach
    void setUp(@TempDir Path folder) throws IOException {
        workspace = new Workspace(folder);
        workspace.write("secrets/kafka/password", Kafka.PASSWORD + "\n");
        workspace.write("secrets/kafka/ca.crt", kafka.certificate());
    }

    @Test
    @Tag("slow")
    void theExampleReadsOverSaslAndTlsAndLeavesNoSecretBehind() throws Exception {
        workspace.copyExample("kafka", "orders.sql", "pipeline.yaml");
        send("orders", "{\"id\": 1, \"country\": \"DE\", \"amount\": 12.50}", "not an order");
        String first = workspace.succeeds(flags()).all();
        send("orders", "{\"id\": 2, \"country\": \"DE\", \"amount\": 1.25}");
        workspace.succeeds(flags());

        assertThat(workspace.rows("SELECT * FROM revenue")).containsExactly("[\"DE\",13.75]");
        assertThat(workspace.rows("SELECT offset FROM orders_quarantine")).containsExactly("[1]");
        assertThat(first + workspace.rows("SELECT * FROM event_log(TABLE(orders))"))
                .doesNotContain(Kafka.PASSWORD);
        for (File file : FileUtils.listFiles(workspace.folder().resolve("store").toFile(), null, true)) {
            assertThat(Files.readString(file.toPath(), StandardCharsets.ISO_8859_1))
                    .as(file.toString())
                    .doesNotContain(Kafka.PASSWORD);
        }

        workspace.write("secrets/kafka/password", "not-this-password");
        assertThat(workspace.run(flags()).all())
                .contains("AccessDenied", "orders.sql")
                .doesNotContain("not-this-password");
    }

    @Test
    @Tag("slow")
    void pythonTakesDatabricksClassNamesForStreamsBatchesAndSinks() throws Exception {
        workspace.write("src/p.py", """
                from pyspark import pipelines as dp

                password = dbutils.secrets.get("kafka", "password").strip()
                options = {
                    "kafka.bootstrap.servers": spark.conf.get("brokers"),
                    "kafka.security.protocol": "SASL_SSL",
                    "kafka.sasl.mechanism": "PLAIN",
                    "kafka.sasl.jaas.config": "kafkashaded.org.apache.kafka.common.security.plain.PlainLoginModule"
                    f' required username="reader" password="{password}";',
                    "kafka.ssl.truststore.type": "PEM",
                    "kafka.ssl.truststore.certificates": "{{secrets/kafka/ca.crt}}",
                }

                @dp.table
                def words():
                    reader = spark.readStream.format("kafka").options(**options)
                    return reader.option("subscribe", "words").option("startingOffsets", "earliest").load()

                @dp.materialized_view
                def total():
                    return spark.read.format("kafka").options(**options).option("subscribe", "words").load().groupBy().count()

                dp.create_sink("loud", "kafka", {**options, "topic": "loud"})

                @dp.append_flow(target="loud")
                def to_loud():
                    return spark.readStream.table("words").selectExpr("'k' AS key", "upper(string(value)) AS value")
                """);
        send("words", "tea", "jam");
        workspace.succeeds(flags());

        assertThat(workspace.rows("SELECT * FROM total")).containsExactly("[2]");
        assertThat(kafka.records("loud")).containsExactlyInAnyOrder("k=TEA", "k=JAM");
    }

    @Test
    @Tag("slow")
    void stopsAtRecordsThatKafkaHasDeletedUnread() throws Exception {
        declare("brief");
        send("brief", "1");
        workspace.succeeds();
        send("brief", "2", "3");
        try (Admin admin = kafka.admin()) {
            admin.deleteRecords(Map.of(new TopicPartition("brief", 0), RecordsToDelete.beforeOffset(2)))
                    .all()
                    .get();
        }

        assertThat(workspace.run().all()).contains("SourceHistoryGone", "failOnDataLoss");
        assertThat(workspace.rows("SELECT n FROM numbers")).containsExactly("[1]");
    }

    @Test
    @Tag("slow")
    void aResetStartsAtOffsetsOrAtATime() throws Exception {
        declare("again");
        send("again", "1", "2", "3");
        workspace.succeeds();

        workspace.succeeds("--reset-checkpoint=numbers={\"again\": {\"0\": 2}}");
        send("again", "4");
        workspace.succeeds("--reset-checkpoint=numbers=latest");
        send("again", "5");
        workspace.succeeds();

        assertThat(workspace.rows("SELECT n FROM numbers ORDER BY n"))
                .containsExactly("[1]", "[2]", "[3]", "[3]", "[5]");
    }

    @Test
    @Tag("slow")
    void saysThatABrokerIsAway() throws IOException {
        workspace.write("src/p.sql", """
                CREATE MATERIALIZED VIEW v AS SELECT value FROM read_kafka(bootstrapServers => '127.0.0.1:%d', subscribe => 't',
                  `kafka.default.api.timeout.ms` => 200, `kafka.request.timeout.ms` => 200, `fetchOffset.numRetries` => 1)
                """.formatted(Ports.free()));

        assertThat(workspace.run().all()).contains("SourceUnavailable", "p.sql:1");
    }

    @Test
    @Tag("slow")
    void aResetDoesNotTrustTimestampsThatAreOutOfOrder() throws Exception {
        declare("clocks");
        Instant now = Instant.now();
        sendAt("clocks", now.minusSeconds(7200), "1");
        sendAt("clocks", now.minusSeconds(600), "2");
        workspace.succeeds();
        workspace.succeeds("--reset-checkpoint=numbers=" + now.minusSeconds(3600));
        sendAt("clocks", now.plusSeconds(86_400), "3");
        sendAt("clocks", now.minusSeconds(86_400), "4");

        assertThat(workspace.run("--reset-checkpoint=numbers=" + now).all()).contains("out of order near offset 2");
        workspace.succeeds("--reset-checkpoint=numbers=latest");
        sendAt("clocks", now.minusSeconds(86_400), "5");
        workspace.succeeds();

        assertThat(workspace.rows("SELECT n FROM numbers ORDER BY n")).containsExactly("[1]", "[2]", "[2]", "[5]");
    }

    @Test
    @Tag("slow")
    void aStreamThatHasReadIntoAnOpenTransactionWaitsForItsEnd() throws Exception {
        declare("open", ", `kafka.isolation.level` => 'read_uncommitted'");
        try (KafkaProducer<String, String> open = kafka.transaction()) {
            open.send(new ProducerRecord<>("open", "1")).get();
            workspace.succeeds();
            declare("open");
            assertThat(workspace.succeeds().all()).contains("still open");
            open.send(new ProducerRecord<>("open", "2")).get();
            open.commitTransaction();
        }
        workspace.succeeds();

        assertThat(workspace.rows("SELECT n FROM numbers ORDER BY n")).containsExactly("[1]", "[2]");
    }

    @Test
    @Tag("slow")
    void aFullRefreshStopsIfItWouldNotGetTheRecordsAgain() throws Exception {
        declare("kept");
        send("kept", "1", "2");
        workspace.succeeds();
        workspace.succeeds("--full-refresh=numbers");

        declare("kept", ", startingOffsets => 'latest'");
        assertThat(workspace.run("--full-refresh=numbers").all())
                .contains("RowsWouldBeLost", "pass over the offsets 0 to 1 of kept-0");
        declare("kept");
        try (Admin admin = kafka.admin()) {
            admin.deleteRecords(Map.of(new TopicPartition("kept", 0), RecordsToDelete.beforeOffset(1)))
                    .all()
                    .get();
        }
        assertThat(workspace.run("--full-refresh=numbers").all()).contains("deleted the offsets 0 to 0 of kept-0");
        declare("successor");
        send("successor", "3");
        assertThat(workspace.run("--full-refresh=numbers").all()).contains("RowsWouldBeLost", "is not known");
        assertThat(workspace.rows("SELECT n FROM numbers ORDER BY n")).containsExactly("[1]", "[2]");
    }

    @Test
    @Tag("slow")
    void stopsAtATopicThatWasMadeAgain() throws Exception {
        declare("twice");
        send("twice", "1");
        workspace.succeeds();
        try (Admin admin = kafka.admin()) {
            admin.deleteTopics(List.of("twice")).all().get();
            admin.createTopics(List.of(new NewTopic("twice", 1, (short) 1)))
                    .all()
                    .get();
        }
        try (KafkaProducer<String, String> fresh = kafka.producer()) {
            fresh.send(new ProducerRecord<>("twice", "2")).get();
            fresh.send(new ProducerRecord<>("twice", "3")).get();
        }

        assertThat(workspace.run().all()).contains("SourceChanged", "made again", "--reset-checkpoint");
        workspace.succeeds("--reset-checkpoint=numbers=earliest");
        assertThat(workspace.rows("SELECT n FROM numbers ORDER BY n")).containsExactly("[1]", "[2]", "[3]");
    }

    @Test
    void everyCommittedRecordIsWrittenOnceThoughTheDriverIsKilled() throws Exception {
        feedAndKill("few", 1);
    }

    @Test
    @Tag("slow")
    void everyRecordIsWrittenOnceWhileTheDriverIsKilled() throws Exception {
        feedAndKill("numbers", 5);
    }

    /** The topic has a record, and an aborted one, before the stream starts. */
    private void feedAndKill(String topic, int kills) throws Exception {
        try (Admin admin = kafka.admin()) {
            admin.createTopics(List.of(new NewTopic(topic, 3, (short) 1))).all().get();
        }
        declare(topic);
        AtomicInteger sent = new AtomicInteger(1);
        send(topic, "1");
        try (KafkaProducer<String, String> aborted = kafka.transaction()) {
            aborted.send(new ProducerRecord<>(topic, "-1")).get();
            aborted.abortTransaction();
        }

        Kills.whileFeeding(
                workspace,
                "numbers",
                kills,
                () -> {
                    for (int partition = 0; partition < 3; partition++) {
                        producer.send(new ProducerRecord<>(
                                        topic, partition, null, String.valueOf(sent.incrementAndGet())))
                                .get();
                    }
                    return null;
                },
                "--set=pipelines.trigger.interval=1 second");
        workspace.succeeds();

        assertThat(workspace.rows("SELECT count(*), count(DISTINCT n), max(n) FROM numbers"))
                .containsExactly("[%1$s,%1$s,%1$s]".formatted(sent));
    }

    private void declare(String topic) throws IOException {
        declare(topic, "");
    }

    private void declare(String topic, String options) throws IOException {
        workspace.write("src/p.sql", """
                CREATE STREAMING TABLE numbers AS SELECT int(string(value)) AS n
                FROM STREAM read_kafka(bootstrapServers => '%s', subscribe => '%s'%s)
                """.formatted(kafka.address(), topic, options));
    }

    private static void send(String topic, String... values) throws ExecutionException, InterruptedException {
        for (String value : values) {
            producer.send(new ProducerRecord<>(topic, value)).get();
        }
    }

    private static void sendAt(String topic, Instant time, String value)
            throws ExecutionException, InterruptedException {
        producer.send(new ProducerRecord<>(topic, 0, time.toEpochMilli(), null, value))
                .get();
    }

    private String[] flags() {
        return new String[] {
            workspace.secretsFlag(), "--set=brokers=" + kafka.secureAddress(), "--set=user=" + Kafka.USER
        };
    }
}
