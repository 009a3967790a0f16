package dev.millrace.connector.kafka;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import dev.millrace.connector.api.SparkFormat;
import dev.millrace.engine.model.text.Suggestions;
import dev.millrace.protocol.Json;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** The options of a read of Kafka, in SQL or Python. */
final class KafkaReads {

    public static final String SERVERS = "kafka.bootstrap.servers";
    public static final String PATTERN = "subscribePattern";
    public static final String START = "startingOffsets";
    public static final String START_TIME = "startingTimestamp";
    public static final String START_TIMES = "startingOffsetsByTimestamp";
    public static final String EARLIEST = "earliest";
    public static final String ISOLATION = "kafka.isolation.level";
    public static final String READ_COMMITTED = "read_committed";

    private static final String SERVERS_IN_SQL = "bootstrapServers";
    private static final List<String> OPTIONS = List.of(
            SERVERS_IN_SQL,
            "subscribe",
            PATTERN,
            "assign",
            START,
            START_TIME,
            START_TIMES,
            "startingOffsetsByTimestampStrategy",
            "endingOffsets",
            "endingTimestamp",
            "endingOffsetsByTimestamp",
            "failOnDataLoss",
            "maxOffsetsPerTrigger",
            "minOffsetsPerTrigger",
            "maxTriggerDelay",
            "minPartitions",
            "maxRecordsPerPartition",
            "groupIdPrefix",
            "includeHeaders",
            "kafkaConsumer.pollTimeoutMs",
            "fetchOffset.numRetries",
            "fetchOffset.retryIntervalMs");

    private KafkaReads() {}

    /**
     * The options as Spark's source takes them. Spark passes over a misspelt one, and by its own defaults a stream skips
     * the records that are already there, and any read takes those of aborted transactions.
     *
     * @param paths gives the real location of a key store or trust store
     */
    public static Map<String, String> options(Map<String, String> written, UnaryOperator<String> paths) {
        Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        written.forEach((key, value) -> {
            checkSpelling(key);
            String name = key.equalsIgnoreCase(SERVERS_IN_SQL) ? SERVERS : key;
            if (options.put(name, key.endsWith("store.location") ? paths.apply(value) : value) != null) {
                throw invalid(
                        "The brokers are given twice.", "Keep either %s or %s.".formatted(SERVERS_IN_SQL, SERVERS));
            }
        });
        if (!options.containsKey(SERVERS)) {
            throw invalid(
                    "The read of Kafka names no broker.",
                    "Give it %s, or in Python %s, as host:port.".formatted(SERVERS_IN_SQL, SERVERS));
        } else if (SparkFormat.TOPIC_OPTIONS.stream()
                        .filter(options::containsKey)
                        .count()
                != 1) {
            throw invalid(
                    "The read of Kafka needs exactly one of subscribe, subscribePattern and assign.",
                    "Name its topics with subscribe.");
        }
        if (Stream.of(START, START_TIME, START_TIMES).noneMatch(options::containsKey)) {
            options.put(START, EARLIEST);
        }
        options.putIfAbsent(ISOLATION, READ_COMMITTED);
        return options;
    }

    /** The topics that the options name. A pattern names none. */
    public static List<String> topics(Map<String, String> options) {
        return Stream.concat(
                        Stream.of(options.getOrDefault("subscribe", "").split(",", -1))
                                .map(String::strip),
                        assigned(options).keySet().stream())
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }

    public static boolean reads(Map<String, String> options, String topic) {
        String pattern = options.get(PATTERN);
        return pattern == null ? topics(options).contains(topic) : topic.matches(pattern);
    }

    public static boolean reads(Map<String, String> options, TopicPartition partition) {
        List<Integer> chosen = assigned(options).get(partition.topic());
        return chosen == null ? reads(options, partition.topic()) : chosen.contains(partition.partition());
    }

    /** Empty also for a value that is malformed, which Spark's source reports. */
    private static Map<String, List<Integer>> assigned(Map<String, String> options) {
        try {
            return Json.MAPPER.readValue(options.getOrDefault("assign", "{}"), new TypeReference<>() {});
        } catch (JsonProcessingException e) {
            return Map.of();
        }
    }

    private static void checkSpelling(String key) {
        if (!key.toLowerCase(Locale.ROOT).startsWith("kafka.")
                && OPTIONS.stream().noneMatch(key::equalsIgnoreCase)) {
            Suggestions.closest(key, OPTIONS).ifPresent(meant -> {
                throw invalid("Kafka has no read option " + key + ".", "Did you mean " + meant + "?");
            });
            if (key.matches("(sasl|ssl|security)\\..*")) {
                throw invalid("Kafka has no read option " + key + ".", "Did you mean kafka." + key + "?");
            }
        }
    }

    private static ProblemException invalid(String message, String remedy) {
        return new ProblemException(Reason.InvalidOption, message, remedy);
    }
}
