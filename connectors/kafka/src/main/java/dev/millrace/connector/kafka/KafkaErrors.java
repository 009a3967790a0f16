package dev.millrace.connector.kafka;

import dev.millrace.engine.spark.SparkErrors;
import dev.millrace.engine.storage.RefreshRemedies;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.util.Optional;
import javax.security.auth.login.LoginException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Says what an error from Kafka means, and what to do. */
final class KafkaErrors {
    private KafkaErrors() {}

    static Optional<Problem> explain(Throwable cause) {
        if (cause instanceof AuthenticationException
                || cause instanceof AuthorizationException
                || cause instanceof LoginException) {
            return problem(
                    Reason.AccessDenied,
                    "Kafka refused access: " + SparkErrors.summary(cause),
                    "Check the options kafka.sasl.* and kafka.ssl.*, and the user's rights on the topic.");
        } else if (cause instanceof OffsetOutOfRangeException
                || SparkErrors.condition(cause).startsWith("KAFKA_DATA_LOSS")) {
            return problem(
                    Reason.SourceHistoryGone,
                    "Kafka no longer has records that the flow has yet to read.",
                    "Keep the topic's records for longer. To go on without the lost ones, set failOnDataLoss to false, or "
                            + RefreshRemedies.reset("FLOW") + ".");
        } else if (cause instanceof UnknownTopicOrPartitionException) {
            return problem(Reason.SourceUnavailable, "Kafka has no such topic.", "Check its name, or create it.");
        } else if (cause instanceof TimeoutException
                || (cause instanceof ConfigException
                        && String.valueOf(cause.getMessage()).contains("resolvable"))) {
            return problem(
                    Reason.SourceUnavailable,
                    "Kafka did not answer: " + SparkErrors.summary(cause),
                    "Check that the brokers can be reached from here, and that kafka.security.protocol is theirs.");
        }
        return Optional.empty();
    }

    private static Optional<Problem> problem(Reason reason, String message, String remedy) {
        return Optional.of(new Problem(reason, message, remedy, null));
    }
}
