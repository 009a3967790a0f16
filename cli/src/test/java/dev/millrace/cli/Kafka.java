package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A real broker on loopback, in a JVM of its own. Topics make themselves, with one partition. */
final class Kafka implements AutoCloseable {
    private final String address = "127.0.0.1:" + Ports.free();
    private final Process server;

    Kafka(Path folder) throws IOException {
        String controller = "127.0.0.1:" + Ports.free();
        String settings = Files.writeString(folder.resolve("server.properties"), """
                process.roles=broker,controller
                node.id=1
                listeners=PLAINTEXT://%s,CONTROLLER://%s
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@%s
                log.dirs=%s
                log.cleaner.enable=false
                offsets.topic.replication.factor=1
                """.formatted(
                                address, controller, controller, folder.resolve("data")))
                .toString();
        String[] format = {"format", "--config", settings, "--cluster-id=" + Uuid.randomUuid()};
        assertThat(StorageTool.execute(format, System.out)).isZero();
        Path log = folder.resolve("server.log");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx512m",
                        "-XX:TieredStopAtLevel=1",
                        "-Dlog4j2.configurationFile=classpath:org/apache/spark/log4j2-defaults.properties",
                        "kafka.Kafka",
                        settings)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        server = builder.start();
        try {
            await().atMost(Duration.ofMinutes(1))
                    .failFast(() -> assertThat(server.isAlive())
                            .as(Files.readString(log))
                            .isTrue())
                    .until(() -> Files.readString(log).contains("Kafka Server started"));
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    String address() {
        return address;
    }

    /** Every record of the topic, as key=value. */
    List<String> records(String topic) {
        Map<String, Object> settings = Map.of("bootstrap.servers", address);
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            TopicPartition partition = new TopicPartition(topic, 0);
            consumer.assign(List.of(partition));
            consumer.seekToBeginning(List.of(partition));
            long end = consumer.endOffsets(List.of(partition)).getOrDefault(partition, 0L);
            List<String> records = new ArrayList<>();
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                consumer.poll(Duration.ofSeconds(1))
                        .forEach(record -> records.add(record.key() + "=" + record.value()));
                return consumer.position(partition) >= end;
            });
            return records;
        }
    }

    @Override
    public void close() {
        server.destroyForcibly().onExit().join();
    }
}
