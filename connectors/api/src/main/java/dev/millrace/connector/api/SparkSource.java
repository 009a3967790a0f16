package dev.millrace.connector.api;

import dev.millrace.engine.model.secret.Redaction;
import dev.millrace.engine.spark.SparkErrors;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.jspecify.annotations.Nullable;

/** Whatever one of Spark's own readers can open. A format that no connector claims is read so, and a connector may add to it. */
public class SparkSource implements Source {
    /** The options that say which topics a reader of a message bus takes. Their values are part of the stored identity. */
    public static final List<String> TOPIC_OPTIONS = List.of("subscribe", "subscribePattern", "assign");

    private final String format;
    private final List<String> paths;
    private final Map<String, String> options;
    private final @Nullable String schema;
    private final boolean streams;

    /** The schema is DDL. */
    public SparkSource(
            String format, List<String> paths, Map<String, String> options, @Nullable String schema, boolean streams) {
        this.format = format;
        this.paths = paths;
        this.options = ConnectorOptions.copyOf(options);
        this.schema = schema;
        this.streams = streams;
    }

    public SparkSource(SourceRequest request) {
        this(request.name(), request.locations(), request.otherOptions(), request.schema(), request.streaming());
    }

    protected final Map<String, String> options() {
        return options;
    }

    @Override
    public String identity() {
        return format
                + Stream.concat(
                                paths.stream().map(path -> StringUtils.stripEnd(path, "/")),
                                TOPIC_OPTIONS.stream().map(options::get).filter(Objects::nonNull))
                        .toList();
    }

    @Override
    public String label() {
        return Redaction.of(options.getOrDefault("dbtable", identity()));
    }

    @Override
    public boolean streams() {
        return streams;
    }

    /** Spark's readers do not tell. */
    @Override
    public Optional<String> loss(StreamHistory history) {
        return Optional.empty();
    }

    @Override
    public Dataset<Row> open(ReadContext context) {
        Map<String, String> ready = context.withSecrets(context.write()
                .map(write -> write.start(this))
                .filter(start -> !start.isEmpty())
                .map(start -> ConnectorOptions.startingAt(options, start))
                .orElse(options));
        try {
            if (!streams) {
                DataFrameReader reader = context.spark().read().format(format).options(ready);
                return (schema == null ? reader : reader.schema(schema)).load(paths.toArray(String[]::new));
            }
            DataStreamReader reader =
                    context.spark().readStream().format(format).options(ready);
            paths.forEach(path -> reader.option("path", path));
            return (schema == null ? reader : reader.schema(schema)).load();
        } catch (IllegalArgumentException e) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "The format %s refuses its options: %s".formatted(format, SparkErrors.summary(e)),
                    "Correct them.");
        }
    }
}
