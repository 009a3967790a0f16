package dev.millrace.connector.api;

import dev.millrace.engine.model.secret.Redaction;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A format of Spark's as code names it. One that no connector claims is read so. */
public class SparkFormat extends SparkSource {
    /** The options that say which topics a reader of a message bus takes. Their values are part of the stored identity. */
    public static final List<String> TOPIC_OPTIONS = List.of("subscribe", "subscribePattern", "assign");

    private final String identity;

    public SparkFormat(
            String format, List<String> paths, Map<String, String> options, @Nullable String schema, boolean streams) {
        super(format, paths, options, schema, streams);
        this.identity = format
                + Stream.concat(
                                paths.stream().map(path -> StringUtils.stripEnd(path, "/")),
                                TOPIC_OPTIONS.stream().map(options()::get).filter(Objects::nonNull))
                        .toList();
    }

    public SparkFormat(SourceRequest request) {
        this(request.name(), request.locations(), request.otherOptions(), request.schema(), request.streaming());
    }

    @Override
    public String identity() {
        return identity;
    }

    @Override
    public String label() {
        return Redaction.of(options().getOrDefault("dbtable", identity()));
    }

    /** Spark's readers do not tell. */
    @Override
    public Optional<String> loss(StreamHistory history) {
        return Optional.empty();
    }
}
