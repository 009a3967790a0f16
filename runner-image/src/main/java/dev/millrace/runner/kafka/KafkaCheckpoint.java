package dev.millrace.runner.kafka;

import com.google.common.collect.Maps;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.connector.KafkaReads;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.storage.Incompatible;
import dev.millrace.runner.storage.StateFiles;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.kafka.common.TopicPartition;
import org.apache.spark.sql.SparkSession;

/** Compares how far one stream of a flow has read Kafka with what the brokers have now. */
public final class KafkaCheckpoint {
    /** By topic. This is a stored format, beside Spark's own files. */
    private record TopicIds(Map<String, String> ids) {}

    private final StateFiles files;
    private final FlowNode flow;
    private final Map<String, String> options;
    private final Path source;
    private final Map<TopicPartition, Long> planned;

    private KafkaCheckpoint(
            StateFiles files,
            FlowNode flow,
            Map<String, String> options,
            Path source,
            Map<TopicPartition, Long> planned) {
        this.files = files;
        this.flow = flow;
        this.options = options;
        this.source = source;
        this.planned = planned;
    }

    /** One for each stream of Kafka. */
    public static List<KafkaCheckpoint> of(StateFiles files, FlowNode flow, Path checkpoint) {
        List<Input> streams =
                flow.query().leaves().stream().filter(Input::streaming).toList();
        List<KafkaCheckpoint> all = new ArrayList<>();
        for (int place = 0; place < streams.size(); place++) {
            if (streams.get(place).origin() instanceof Input.Connector bus
                    && bus.format().equals(KafkaReads.FORMAT)) {
                List<Map<TopicPartition, Long>> sources = lastBatch(files, checkpoint);
                // Spark numbers the sources in the order of its plan, which is nearly always that of the query.
                Optional<Integer> number = Stream.concat(
                                Stream.of(place),
                                IntStream.range(0, sources.size()).boxed())
                        .filter(n -> n < sources.size() && belongTo(sources.get(n), bus.options()))
                        .findFirst();
                all.add(new KafkaCheckpoint(
                        files,
                        flow,
                        bus.options(),
                        new Path(checkpoint, "sources/" + number.orElse(place)),
                        number.map(sources::get).orElse(Map.of())));
            }
        }
        return all;
    }

    /** Throws unless the offsets mean the same records as before. It is called under the lease, before the stream starts. */
    public void verify(SparkSession spark) {
        Map<String, String> ids = Topics.ask(spark, options, topics -> {
            if (!"false".equalsIgnoreCase(options.get("failOnDataLoss"))) {
                replaced(topics).ifPresent(topic -> {
                    throw new ProblemException(
                            Reason.SourceChanged,
                            "The topic %s is not the one that the flow %s has read: it was made again, or the brokers are another cluster's."
                                    .formatted(topic, flow.key()),
                            "Go back to the earlier brokers, or "
                                    + Incompatible.refreshOrReset(flow.target().name(), flow.key()));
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
                    "The flow %s has read into a transaction that is still open in Kafka.".formatted(flow.key()),
                    "It goes on once that has ended.");
        }
    }

    /**
     * Describes records that the stream has read, and would not if it started afresh.
     *
     * @param restarted whether the table also has rows from before this checkpoint
     * @param keepsVersions whether the table keeps a record after a later one with its key
     */
    public Optional<String> lost(SparkSession spark, boolean restarted, boolean keepsVersions) {
        Map<TopicPartition, Long> first = restarted ? Map.of() : initialOffsets();
        List<TopicPartition> read = planned.keySet().stream()
                .filter(partition -> planned.getOrDefault(partition, 0L) > first.getOrDefault(partition, 0L))
                .sorted(Comparator.comparing(TopicPartition::toString))
                .toList();
        if (read.isEmpty()) {
            return Optional.empty();
        }
        return Topics.ask(spark, options, topics -> {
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
                    .filter(topic -> keepsVersions && topics.isCompacted(topic))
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
        lines(files, new Path(source, "0"))
                .skip(1)
                .forEach(line -> Offsets.parse(line).ifPresent(offsets::putAll));
        return offsets;
    }

    private static boolean belongTo(Map<TopicPartition, Long> offsets, Map<String, String> options) {
        return !offsets.isEmpty()
                && offsets.keySet().stream().allMatch(partition -> KafkaReads.reads(options, partition));
    }

    /** The file has its version, the batch's settings, and then a line for each source. */
    private static List<Map<TopicPartition, Long>> lastBatch(StateFiles files, Path checkpoint) {
        return files.list(new Path(checkpoint, "offsets")).stream()
                .filter(file -> file.getName().matches("\\d+"))
                .max(Comparator.comparing(file -> Long.valueOf(file.getName())))
                .stream()
                .flatMap(file -> lines(files, file).skip(2))
                .map(line -> Offsets.parse(line).orElse(Map.of()))
                .toList();
    }

    private static Stream<String> lines(StateFiles files, Path file) {
        return files.content(file).stream().flatMap(bytes -> new String(bytes, StandardCharsets.UTF_8).lines());
    }
}
