package dev.millrace.connector.kafka;

import dev.millrace.connector.api.Source;
import dev.millrace.connector.api.SparkFormat;
import dev.millrace.connector.api.StartRequest;
import dev.millrace.connector.api.StreamHistory;
import dev.millrace.report.Backlog;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.streaming.SourceProgress;
import org.jspecify.annotations.Nullable;

/** One read of topics. */
final class KafkaSource extends SparkFormat {
    static final String FORMAT = "kafka";

    KafkaSource(List<String> paths, Map<String, String> options, @Nullable String schema, boolean streams) {
        super(FORMAT, paths, options, schema, streams);
    }

    @Override
    public Source asStream() {
        return streams() ? this : new KafkaSource(List.of(), options(), null, true);
    }

    /** One for each topic, at the first broker. A pattern stands for its topics. */
    @Override
    public List<LineageName> lineage() {
        String broker = StringUtils.substringBefore(options().getOrDefault(KafkaReads.SERVERS, ""), ",")
                .strip()
                .replaceFirst("^\\w+://", "");
        String pattern = options().get(KafkaReads.PATTERN);
        return (pattern == null ? KafkaReads.topics(options()) : List.of(pattern))
                .stream()
                        .map(topic -> new LineageName("kafka://" + broker, topic))
                        .toList();
    }

    @Override
    public Map<String, String> start(StartRequest request) {
        return Map.of(KafkaReads.START, offsets(request));
    }

    private String offsets(StartRequest request) {
        String from = request.from();
        if (request.isLatest()) {
            return KafkaStarts.latest(request.spark(), options());
        } else if (!request.isEarliest() && !from.startsWith("{")) {
            return KafkaStarts.at(request.spark(), options(), request.time("Kafka"));
        } else if (from.startsWith("{") && Offsets.parse(from).isEmpty()) {
            throw request.refusal(
                    "is given offsets that are not understood",
                    "Write every partition's as in {\"orders\": {\"0\": 17, \"1\": 4}}.");
        }
        return from;
    }

    @Override
    public void verify(StreamHistory history) {
        new KafkaCheckpoint(history, options()).verify();
    }

    @Override
    public Optional<String> loss(StreamHistory history) {
        return new KafkaCheckpoint(history, options()).lost();
    }

    @Override
    public Optional<Backlog> backlog(SourceProgress progress) {
        return Optional.of(progress)
                .filter(source -> source.description().startsWith("Kafka") && source.latestOffset() != null)
                .map(source ->
                        new Backlog(null, null, Math.max(0, sum(source.latestOffset()) - sum(source.endOffset()))));
    }

    private static long sum(String offsets) {
        return Offsets.parse(offsets).orElse(Map.of()).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }
}
