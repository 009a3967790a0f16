package dev.millrace.connector.kafka;

import dev.millrace.connector.contract.SourceContract;
import dev.millrace.protocol.Json;
import dev.millrace.servers.Kafka;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

@Tag("integration")
class KafkaContractTest extends SourceContract {
    private static Kafka kafka;
    private final String topic = UUID.randomUUID().toString();

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        kafka = new Kafka(folder);
    }

    @AfterAll
    static void stop() {
        kafka.close();
    }

    @Override
    protected Map<String, Object> flow() {
        return source("kafka", Map.of("bootstrapServers", kafka.address(), "subscribe", topic));
    }

    @Override
    protected void add(Map<String, String> row) throws Exception {
        try (var producer = kafka.producer()) {
            producer.send(new ProducerRecord<>(topic, Json.MAPPER.writeValueAsString(row)))
                    .get();
        }
    }

    /** The client quotes an address that has no port. */
    @Override
    protected Map<String, Object> failingFlow(String secretReference) {
        return source("kafka", Map.of("bootstrapServers", secretReference, "subscribe", topic));
    }

    @Override
    protected String field(String name) {
        return "get_json_object(string(value), '$." + name + "')";
    }
}
