package dev.millrace.runner.connector;

import com.google.common.collect.Lists;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.spark.SparkErrors;
import dev.millrace.runner.storage.Incompatible;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import javax.security.auth.login.LoginException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.spark.SparkThrowable;
import org.jspecify.annotations.Nullable;

/** Says what an error from Kafka, a database or a missing connector means, and what to do. */
public final class ConnectorFailures {
    private static final String ADD_JAR = "add its jar to spec.compute.jars, or locally with --jar.";

    private ConnectorFailures() {}

    /** The innermost cause that is known decides, since Spark wraps them in errors that say less. */
    public static Optional<ProblemException> explain(Throwable error) {
        return Lists.reverse(ExceptionUtils.getThrowableList(error)).stream()
                .map(cause -> cause instanceof SQLException sql ? database(sql) : other(cause))
                .filter(Objects::nonNull)
                .findFirst()
                .map(problem -> new ProblemException(problem, null, error));
    }

    /** To be thrown: the explanation, or else the error as it is. */
    public static RuntimeException explained(Exception error) {
        return explain(error)
                .map(RuntimeException.class::cast)
                .orElseGet(() -> ExceptionUtils.asRuntimeException(error));
    }

    /** By the classes of SQLSTATE. What a database says of other errors may quote a row. */
    private static @Nullable Problem database(SQLException error) {
        String state = String.valueOf(error.getSQLState());
        if (String.valueOf(error.getMessage()).startsWith("No suitable driver")) {
            return problem(
                    Reason.InvalidOption,
                    "No JDBC driver takes this URL.",
                    "Check the URL. For another database than PostgreSQL, set the option driver and " + ADD_JAR);
        }
        String said = SparkErrors.summary(error);
        if (state.matches("28...|42501|08004")) {
            return problem(
                    Reason.AccessDenied,
                    "The database refused access: " + said,
                    "Check the options user and password, and that user's rights.");
        } else if (state.matches("08...|53...|57P0.")) {
            return problem(
                    Reason.SourceUnavailable,
                    "The database did not answer: " + said,
                    "Check that it runs, and that the URL reaches it from here.");
        } else if (state.matches("42...|3[DF]000")) {
            return problem(
                    Reason.SourceNotFound,
                    "The database refused the query: " + said,
                    "Check the names of the database, the table and its columns.");
        }
        return null;
    }

    private static @Nullable Problem other(Throwable cause) {
        if (SparkErrors.condition(cause).equals("DATA_SOURCE_NOT_FOUND")) {
            return problem(
                    Reason.Unsupported,
                    "There is no connector for the format %s."
                            .formatted(((SparkThrowable) cause)
                                    .getMessageParameters()
                                    .get("provider")),
                    "Check its spelling, or " + ADD_JAR);
        } else if (cause instanceof AuthenticationException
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
                            + Incompatible.reset("FLOW") + ".");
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
        return null;
    }

    private static Problem problem(Reason reason, String message, String remedy) {
        return new Problem(reason, message, remedy, null);
    }
}
