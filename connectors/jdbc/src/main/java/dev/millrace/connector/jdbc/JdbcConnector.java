package dev.millrace.connector.jdbc;

import dev.millrace.connector.api.ConnectorOptions;
import dev.millrace.connector.api.Connectors;
import dev.millrace.connector.api.Source;
import dev.millrace.connector.api.SourceProvider;
import dev.millrace.connector.api.SourceRequest;
import dev.millrace.connector.api.SparkFormat;
import dev.millrace.engine.spark.SparkErrors;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads databases. A Flow can follow a table by a cursor, and code gets Spark's own reader. */
public final class JdbcConnector implements SourceProvider {
    private static final String CURSOR_FETCH = "useCursorFetch";

    @Override
    public String name() {
        return "jdbc";
    }

    @Override
    public boolean reads(SourceRequest.Syntax syntax, String name) {
        return syntax != SourceRequest.Syntax.FUNCTION && SourceProvider.super.reads(syntax, name);
    }

    @Override
    public Source source(SourceRequest request) {
        if (request.syntax() == SourceRequest.Syntax.READER) {
            return new SparkFormat(request) {
                @Override
                public List<LineageName> lineage() {
                    return List.of(JdbcLineage.of(options()));
                }
            };
        }
        List.of(JdbcSource.URL, JdbcSource.TABLE).forEach(request::required);
        Map<String, String> options = ConnectorOptions.copyOf(request.options());
        String cursor = options.remove("cursor");
        String lookback = options.remove("lookback");
        String lookbackOnly = options.remove("lookbackOnly");
        if (cursor == null && (lookback != null || lookbackOnly != null)) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "lookback and lookbackOnly need a cursor.",
                    "Set cursor, or remove them.");
        } else if (lookbackOnly != null && request.complete() && !lookbackOnly.matches("(?i)true|false")) {
            throw new ProblemException(
                    Reason.InvalidOption, "lookbackOnly is neither true nor false.", "Give one of them.");
        }
        return new JdbcSource(options, cursor, lookback, Boolean.parseBoolean(lookbackOnly));
    }

    /** Otherwise MySQL's driver passes over the fetch size, and holds the whole result in memory. */
    @Override
    public void adjust(Map<String, String> options) {
        String url = options.getOrDefault(JdbcSource.URL, "");
        if (url.startsWith("jdbc:mysql:") && options.containsKey("fetchsize") && !url.contains(CURSOR_FETCH)) {
            options.putIfAbsent(CURSOR_FETCH, "true");
        }
    }

    /** By the classes of SQLSTATE. What a database says of other errors may quote a row. */
    @Override
    public Optional<Problem> explain(Throwable cause) {
        if (!(cause instanceof SQLException error)) {
            return Optional.empty();
        }
        String state = String.valueOf(error.getSQLState());
        String said = SparkErrors.summary(error);
        if (String.valueOf(error.getMessage()).startsWith("No suitable driver")) {
            return problem(
                    Reason.InvalidOption,
                    "No JDBC driver takes this URL.",
                    "Check the URL. For another database than PostgreSQL, set the option driver and "
                            + Connectors.ADD_JAR);
        } else if (state.matches("28...|42501|08004")) {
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
        return Optional.empty();
    }

    private static Optional<Problem> problem(Reason reason, String message, String remedy) {
        return Optional.of(new Problem(reason, message, remedy, null));
    }
}
