package dev.millrace.connector.kafka;

import com.google.common.collect.Maps;
import dev.millrace.connector.api.StreamHistory;
import dev.millrace.engine.storage.Checkpoint;
import dev.millrace.engine.storage.RefreshRemedies;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.kafka.common.TopicPartition;

/** Compares how far one stream of a flow has read Kafka with what the brokers have now. */
final class KafkaCheckpoint {
    /** By topic. This is a stored format, beside Spark's own files. */
    private record TopicIds(Map<String, String> ids) {}

    private final StateFiles files;
    private final StreamHistory history;
    private final Map<String, String> options;
    private final Path source;
    private final Map<TopicPartition, Long> planned;

    KafkaCheckpoint(StreamHistory history, Map<String, String> options) {
        this.history = history;
        this.files = history.flow().files();
        this.options = options;
        Checkpoint checkpoint = history.flow().checkpoint();
        List<Map<TopicPartition, Long>> sources = checkpoint.lastOffsets().stream()
                .map(line -> Offsets.parse(line).orElse(Map.of()))
                .toList();
        Optional<Integer> number = Stream.concat(
                        Stream.of(history.number()),
                        IntStream.range(0, sources.size()).boxed())
                .filter(n -> n < sources.size() && belongTo(sources.get(n), options))
                .findFirst();
        this.source = checkpoint.source(number.orElse(history.number()));
        this.planned = number.map(sources::get).orElse(Map.of());
    }

    /** Throws unless the offsets mean the same records as before. */
    void verify() {
        String flow = history.flow().flow();
        Map<String, String> ids = Topics.ask(history.spark(), options, topics -> {
            if (!"false".equalsIgnoreCase(options.get("failOnDataLoss"))) {
                replaced(topics).ifPresent(topic -> {
                    throw new ProblemException(
                            Reason.SourceChanged,
                            "The topic %s is not the one that the flow %s has read: it was made again, or the brokers are another cluster's."
                                    .formatted(topic, flow),
                            "Go back to the earlier brokers, or "
                                    + RefreshRemedies.refreshOrReset(history.table(), flow));
                });
            }
            awaitTransactions(topics);
            return topics.ids();
        });
        Map<String, String> known = new HashMap<>(storedIds());
        if (!known.entrySet().containsAll(ids.entrySet())) {
            known.putAll(ids);
            files.write(idFile(), new TopicIds(known));
        }
    }

    /** A stream that has read uncommitted records may be past the committed end, and Spark would take that for lost records. */
    private void awaitTransactions(Topics topics) {
        if (!planned.isEmpty() && isPast(topics.latest()) && !isPast(topics.latestUncommitted())) {
            throw new ProblemException(
                    Reason.WaitingForFiles,
                    "The flow %s has read into a transaction that is still open in Kafka."
                            .formatted(history.flow().flow()),
                    "It goes on once that has ended.");
        }
    }

    /** Describes records that the stream has read, and would not if it started afresh. */
    Optional<String> lost() {
        Map<TopicPartition, Long> first = initialOffsets();
        List<TopicPartition> read = planned.keySet().stream()
                .filter(partition -> planned.getOrDefault(partition, 0L) > first.getOrDefault(partition, 0L))
                .sorted(Comparator.comparing(TopicPartition::toString))
                .toList();
        if (read.isEmpty()) {
            return Optional.empty();
        }
        return Topics.ask(history.spark(), options, topics -> {
            Map<TopicPartition, Long> earliest = topics.earliest();
            Map<TopicPartition, Long> ends = topics.latestUncommitted();
            Map<TopicPartition, Long> starts = KafkaStarts.declared(topics, options);
            Optional<String> replaced = replaced(topics);
            for (TopicPartition partition : read) {
                long from = first.getOrDefault(partition, 0L);
                long until = planned.getOrDefault(partition, 0L);
                long kept = earliest.getOrDefault(partition, 0L);
                long start = starts.getOrDefault(partition, 0L);
                if (ends.getOrDefault(partition, 0L) < until || replaced.equals(Optional.of(partition.topic()))) {
                    return Optional.of("the topic %s has been deleted or replaced".formatted(partition.topic()));
                } else if (kept > from) {
                    return Optional.of("Kafka has deleted the offsets %d to %d of %s"
                            .formatted(from, Math.min(kept, until) - 1, partition));
                } else if (start > from) {
                    return Optional.of("the read's starting options pass over the offsets %d to %d of %s"
                            .formatted(from, Math.min(start, until) - 1, partition));
                }
            }
            return read.stream()
                    .map(TopicPartition::topic)
                    .distinct()
                    .filter(topic -> history.keepsVersions() && topics.isCompacted(topic))
                    .findFirst()
                    .map("the topic %s is compacted, so it may have only the last record of each key"::formatted);
        });
    }

    private boolean isPast(Map<TopicPartition, Long> ends) {
        return ends.entrySet().stream().anyMatch(end -> planned.getOrDefault(end.getKey(), 0L) > end.getValue());
    }

    private Optional<String> replaced(Topics topics) {
        return Maps.difference(storedIds(), topics.ids()).entriesDiffering().keySet().stream()
                .filter(topic -> planned.entrySet().stream()
                        .anyMatch(read -> read.getKey().topic().equals(topic) && read.getValue() > 0))
                .findFirst();
    }

    private Map<String, String> storedIds() {
        return files.read(idFile(), TopicIds.class).map(TopicIds::ids).orElse(Map.of());
    }

    private Path idFile() {
        return new Path(source, "topics.json");
    }

    /** A partition that came later was read from its beginning. */
    private Map<TopicPartition, Long> initialOffsets() {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        files.content(new Path(source, "0")).stream()
                .flatMap(bytes -> new String(bytes, StandardCharsets.UTF_8).lines())
                .skip(1)
                .forEach(line -> Offsets.parse(line).ifPresent(offsets::putAll));
        return offsets;
    }

    private static boolean belongTo(Map<TopicPartition, Long> offsets, Map<String, String> options) {
        return !offsets.isEmpty()
                && offsets.keySet().stream().allMatch(partition -> KafkaReads.reads(options, partition));
    }
}
