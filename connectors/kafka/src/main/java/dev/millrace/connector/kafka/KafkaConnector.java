package dev.millrace.connector.kafka;

import dev.millrace.connector.api.Source;
import dev.millrace.connector.api.SourceProvider;
import dev.millrace.connector.api.SourceRequest;
import dev.millrace.engine.model.secret.Redaction;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads Kafka through Spark's own source. */
public final class KafkaConnector implements SourceProvider {
    /** Databricks keeps Kafka's classes under this prefix. */
    private static final Pattern SHADED = Pattern.compile("\\bkafkashaded\\.(?=org\\.apache\\.kafka\\.)");

    @Override
    public String name() {
        return KafkaSource.FORMAT;
    }

    @Override
    public Source source(SourceRequest request) {
        if (request.syntax() == SourceRequest.Syntax.FUNCTION
                && !request.arguments().isEmpty()) {
            throw new ProblemException(
                    Reason.InvalidQuery,
                    "read_kafka takes only named arguments.",
                    "Write read_kafka(bootstrapServers => 'host:9092', subscribe => 'topic').");
        }
        return new KafkaSource(
                request.locations(),
                KafkaReads.options(request.otherOptions(), request.paths()),
                request.schema(),
                request.streaming());
    }

    @Override
    public void adjust(Map<String, String> options) {
        options.replaceAll((key, value) -> SHADED.matcher(value).replaceAll(""));
        Optional.ofNullable(options.get("kafka.sasl.jaas.config")).ifPresent(Redaction::add);
    }

    @Override
    public Optional<Problem> explain(Throwable cause) {
        return KafkaErrors.explain(cause);
    }
}
