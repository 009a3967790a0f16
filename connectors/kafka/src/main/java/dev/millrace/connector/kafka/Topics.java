package dev.millrace.connector.kafka;

import com.google.common.collect.Maps;
import dev.millrace.connector.api.ConnectorOptions;
import dev.millrace.connector.api.Connectors;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.spark.sql.SparkSession;

/** Asks the brokers about the topics of one read, as they are now. A topic that does not exist has no partitions. */
final class Topics {
    private static final String CLIENT = "kafka.";

    private final Map<String, String> options;
    private final Admin admin;
    private final Map<String, TopicDescription> found = new HashMap<>();

    private Topics(Map<String, String> options, Admin admin) {
        this.options = options;
        this.admin = admin;
        Collection<String> named = KafkaReads.topics(options);
        Collection<String> names = named.isEmpty() ? get(admin.listTopics().names()) : named;
        admin.describeTopics(names.stream()
                        .filter(name -> KafkaReads.reads(options, name))
                        .toList())
                .topicNameValues()
                .forEach(this::addIfPresent);
    }

    static <T> T ask(SparkSession spark, Map<String, String> written, Function<Topics, T> question) {
        Map<String, String> options = ConnectorOptions.ready(spark, written);
        try (Admin admin = Admin.create(client(options))) {
            return question.apply(new Topics(options, admin));
        } catch (KafkaException e) {
            throw Connectors.explained(e);
        }
    }

    private void addIfPresent(String name, KafkaFuture<TopicDescription> description) {
        try {
            found.put(name, get(description));
        } catch (UnknownTopicOrPartitionException e) {
            // Spark's source reports it, or waits for it.
        }
    }

    Set<TopicPartition> partitions() {
        return found.values().stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(part -> new TopicPartition(topic.name(), part.partition())))
                .filter(partition -> KafkaReads.reads(options, partition))
                .collect(Collectors.toSet());
    }

    /** A topic gets a new id when it is made again. Brokers before Kafka 2.8 give none. */
    Map<String, String> ids() {
        return found.values().stream()
                .filter(topic -> topic.topicId() != null && !topic.topicId().equals(Uuid.ZERO_UUID))
                .collect(Collectors.toMap(
                        TopicDescription::name, topic -> topic.topicId().toString()));
    }

    Map<TopicPartition, Long> earliest() {
        return offsets(partition -> OffsetSpec.earliest(), isolation());
    }

    /** The end of what the read can see, which an open transaction holds back. */
    Map<TopicPartition, Long> latest() {
        return offsets(partition -> OffsetSpec.latest(), isolation());
    }

    Map<TopicPartition, Long> latestUncommitted() {
        return offsets(partition -> OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    }

    /** Of each partition, the first record that is stamped with this time or a later one, or else the end. */
    Map<TopicPartition, Long> at(Function<TopicPartition, Long> millis) {
        Map<TopicPartition, Long> starts = new HashMap<>(latest());
        starts.putAll(Maps.filterValues(
                offsets(partition -> OffsetSpec.forTimestamp(millis.apply(partition)), isolation()),
                offset -> offset >= 0));
        return starts;
    }

    /** False also if this user may not see the topic's settings. */
    boolean isCompacted(String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try {
            return get(admin.describeConfigs(List.of(resource)).all()).values().stream()
                    .flatMap(config -> config.entries().stream())
                    .anyMatch(entry -> entry.name().equals(TopicConfig.CLEANUP_POLICY_CONFIG)
                            && String.valueOf(entry.value()).contains(TopicConfig.CLEANUP_POLICY_COMPACT));
        } catch (KafkaException e) {
            return false;
        }
    }

    KafkaConsumer<byte[], byte[]> consumer() {
        Map<String, Object> settings = client(options);
        settings.put("enable.auto.commit", false);
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    private Map<TopicPartition, Long> offsets(Function<TopicPartition, OffsetSpec> which, IsolationLevel isolation) {
        var answers = admin.listOffsets(Maps.toMap(partitions(), which::apply), new ListOffsetsOptions(isolation));
        return Map.copyOf(Maps.transformValues(get(answers.all()), answer -> answer.offset()));
    }

    private IsolationLevel isolation() {
        return KafkaReads.READ_COMMITTED.equalsIgnoreCase(options.get(KafkaReads.ISOLATION))
                ? IsolationLevel.READ_COMMITTED
                : IsolationLevel.READ_UNCOMMITTED;
    }

    private static Map<String, Object> client(Map<String, String> options) {
        Map<String, Object> settings = new HashMap<>();
        options.forEach((key, value) -> {
            if (key.toLowerCase(Locale.ROOT).startsWith(CLIENT)) {
                settings.put(key.substring(CLIENT.length()), value);
            }
        });
        return settings;
    }

    private static <T> T get(KafkaFuture<T> answer) {
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ExceptionUtils.asRuntimeException(e);
        }
    }
}
