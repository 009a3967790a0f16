package dev.millrace.connector.api;

import dev.millrace.engine.spark.SparkErrors;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.jspecify.annotations.Nullable;

/** A source that one of Spark's own readers opens, so that executors read its rows. To fill a table from a Flow, override {@link #asStream}. */
public abstract class SparkSource implements Source {

    private final String format;
    private final List<String> paths;
    private final Map<String, String> options;
    private final @Nullable String schema;
    private final boolean streams;

    /** The schema is DDL. */
    protected SparkSource(
            String format, List<String> paths, Map<String, String> options, @Nullable String schema, boolean streams) {
        this.format = format;
        this.paths = paths;
        this.options = ConnectorOptions.copyOf(options);
        this.schema = schema;
        this.streams = streams;
    }

    protected final Map<String, String> options() {
        return options;
    }

    @Override
    public boolean streams() {
        return streams;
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
