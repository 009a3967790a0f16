package dev.millrace.connector.kafka;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import dev.millrace.protocol.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;

/** A number for each partition, as Spark's options and checkpoints write it: {@code {"orders": {"0": 17}}}. */
final class Offsets {
    private Offsets() {}

    /** Empty if the text is something else. */
    public static Optional<Map<TopicPartition, Long>> parse(String json) {
        try {
            Map<TopicPartition, Long> offsets = new HashMap<>();
            Json.MAPPER
                    .readValue(json, new TypeReference<Map<String, Map<Integer, Long>>>() {})
                    .forEach((topic, partitions) -> partitions.forEach(
                            (partition, offset) -> offsets.put(new TopicPartition(topic, partition), offset)));
            return Optional.of(offsets);
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    static String json(Map<TopicPartition, Long> offsets) {
        Map<String, Map<Integer, Long>> topics = new TreeMap<>();
        offsets.forEach((partition, offset) -> topics.computeIfAbsent(partition.topic(), topic -> new TreeMap<>())
                .put(partition.partition(), offset));
        return Json.MAPPER.valueToTree(topics).toString();
    }
}
