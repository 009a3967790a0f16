package dev.millrace.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A real broker on loopback, in a JVM of its own, with a second address for SASL over TLS. Topics make themselves, with one partition. */
public final class Kafka implements AutoCloseable {
    public static final String USER = "reader";
    public static final String PASSWORD = "not-a-real-kafka-password";

    private final String secureAddress = "127.0.0.1:" + Ports.free();
    private final String certificate;
    private final String address = "127.0.0.1:" + Ports.free();
    private final Process server;

    public Kafka(Path folder) throws IOException {
        String controller = "127.0.0.1:" + Ports.free();
        Path keys = folder.resolve("keys.p12");
        keytool(keys, "-genkeypair", "-keyalg", "EC", "-dname", "CN=broker", "-ext", "san=ip:127.0.0.1");
        certificate = keytool(keys, "-exportcert", "-rfc");
        String settings = Files.writeString(folder.resolve("server.properties"), """
                process.roles=broker,controller
                node.id=1
                listeners=PLAINTEXT://%s,SASL_SSL://%s,CONTROLLER://%s
                controller.listener.names=CONTROLLER
                listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
                controller.quorum.voters=1@%s
                log.dirs=%s
                log.cleaner.enable=false
                offsets.topic.replication.factor=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                sasl.enabled.mechanisms=PLAIN
                listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%s="%s";
                ssl.keystore.type=PKCS12
                ssl.keystore.location=%s
                ssl.keystore.password=for-tests
                """.formatted(
                        address, secureAddress, controller, controller, folder.resolve("data"), USER, PASSWORD, keys))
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

    public String address() {
        return address;
    }

    public String secureAddress() {
        return secureAddress;
    }

    /** In PEM. */
    public String certificate() {
        return certificate;
    }

    public KafkaProducer<String, String> producer() {
        return new KafkaProducer<>(
                Map.of("bootstrap.servers", address), new StringSerializer(), new StringSerializer());
    }

    /** With a transaction begun. */
    public KafkaProducer<String, String> transaction() {
        var producer = new KafkaProducer<>(
                Map.<String, Object>of(
                        "bootstrap.servers",
                        address,
                        "transactional.id",
                        Uuid.randomUuid().toString()),
                new StringSerializer(),
                new StringSerializer());
        producer.initTransactions();
        producer.beginTransaction();
        return producer;
    }

    public Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", address));
    }

    private static String keytool(Path store, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-keystore",
                store.toString(),
                "-storepass",
                "for-tests"));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
        return output;
    }

    /** Every record of the topic, as key=value. */
    public List<String> records(String topic) {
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
