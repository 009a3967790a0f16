package dev.millrace.runner.spark.stream;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.protocol.Json;
import dev.millrace.report.Backlog;
import dev.millrace.runner.storage.DeltaLogFiles;
import dev.millrace.runner.storage.StateFiles;
import java.io.UncheckedIOException;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.streaming.SourceProgress;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a running stream has yet to read. */
public final class StreamBacklog {
    /** The metrics by which a source tells, as Databricks names them. */
    public static final String FILES = "numFilesOutstanding";

    public static final String BYTES = "numBytesOutstanding";

    private static final Logger LOG = LoggerFactory.getLogger(StreamBacklog.class);
    private static final Pattern DELTA = Pattern.compile("DeltaSource\\[(.*)]");
    private static final int MOST_COMMITS = 200;

    private StreamBacklog() {}

    /** Empty before the first batch, and if no source tells. */
    public static Optional<Backlog> of(StreamingQuery query, StateFiles files) {
        try {
            return Stream.ofNullable(query.lastProgress())
                    .flatMap(progress -> Stream.of(progress.sources()))
                    .flatMap(source -> of(source, files).stream())
                    .reduce(StreamBacklog::plus);
        } catch (RuntimeException e) {
            LOG.warn("The backlog of {} was not measured", query.name(), e);
            return Optional.empty();
        }
    }

    private static Optional<Backlog> of(SourceProgress source, StateFiles files) {
        Matcher delta = DELTA.matcher(source.description());
        if (source.metrics().containsKey(FILES)) {
            return Optional.of(new Backlog(
                    Long.valueOf(source.metrics().get(FILES)),
                    Long.valueOf(source.metrics().get(BYTES)),
                    null));
        } else if (source.endOffset() == null) {
            return Optional.empty();
        } else if (delta.matches()) {
            return Optional.of(ofTable(new Path(delta.group(1)), json(source.endOffset()), files));
        } else if (source.description().startsWith("Kafka") && source.latestOffset() != null) {
            long records = offsets(source.latestOffset()) - offsets(source.endOffset());
            return Optional.of(new Backlog(null, null, Math.max(0, records)));
        }
        return Optional.empty();
    }

    /** The files of the commits that the stream has not begun. */
    private static Backlog ofTable(Path table, JsonNode offset, StateFiles files) {
        long first = DeltaLogFiles.firstUnread(offset);
        LongSummaryStatistics sizes = LongStream.range(first, first + MOST_COMMITS)
                .mapToObj(version -> DeltaLogFiles.commit(files, table, version))
                .takeWhile(Optional::isPresent)
                .flatMap(commit -> DeltaLogFiles.actions(commit.orElseThrow()).stream())
                .filter(action -> action.at("/add/dataChange").asBoolean())
                .mapToLong(action -> action.at("/add/size").asLong())
                .summaryStatistics();
        return new Backlog(sizes.getCount(), sizes.getSum(), null);
    }

    /** Kafka's are numbers by topic and partition. */
    private static long offsets(String text) {
        return json(text)
                .valueStream()
                .flatMap(JsonNode::valueStream)
                .mapToLong(JsonNode::asLong)
                .sum();
    }

    private static JsonNode json(String text) {
        try {
            return Json.MAPPER.readTree(text);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Backlog plus(Backlog one, Backlog other) {
        return new Backlog(
                plus(one.files(), other.files()),
                plus(one.bytes(), other.bytes()),
                plus(one.records(), other.records()));
    }

    private static @Nullable Long plus(@Nullable Long one, @Nullable Long other) {
        return one == null ? other : other == null ? one : Long.valueOf(one + other);
    }
}
