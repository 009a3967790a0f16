package dev.millrace.runner.connector;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.text.Suggestions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** The options of a read of Kafka, in SQL or Python. */
public final class KafkaReads {
    public static final String FORMAT = "kafka";
    public static final String FUNCTION = "read_kafka";
    public static final List<String> TOPIC_OPTIONS = List.of("subscribe", "subscribePattern", "assign");

    private static final String SERVERS = "kafka.bootstrap.servers";
    private static final String SERVERS_IN_SQL = "bootstrapServers";
    private static final List<String> OPTIONS = List.of(
            SERVERS_IN_SQL,
            "subscribe",
            "subscribePattern",
            "assign",
            "startingOffsets",
            "startingTimestamp",
            "startingOffsetsByTimestamp",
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
     * The options as Spark's source takes them. Spark passes over a misspelt one, and with startingOffsets that would
     * skip the records that are already there.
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
        } else if (TOPIC_OPTIONS.stream().filter(options::containsKey).count() != 1) {
            throw invalid(
                    "The read of Kafka needs exactly one of subscribe, subscribePattern and assign.",
                    "Name its topics with subscribe.");
        }
        return options;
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
