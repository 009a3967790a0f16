package dev.millrace.engine.language.sql;

import dev.millrace.engine.model.DatasetKind;
import dev.millrace.engine.model.Definitions;
import dev.millrace.engine.model.FlowDefinition;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.model.secret.Secrets;
import dev.millrace.engine.spark.Lexer;
import dev.millrace.engine.spark.SqlToken;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where SQL may have the secrets that the settings refer to: in the strings of a query that only the pipeline runs. All other
 * text is stored or shown as it is written, and so would have either the reference in place of the secret, or the secret itself.
 */
final class SecretUses {
    private final Set<String> references;

    SecretUses(Map<String, String> settings) {
        this.references = Secrets.references(settings);
    }

    boolean areIn(Snippet sql) {
        return references.stream().anyMatch(sql.text()::contains);
    }

    void requireQuoted(Snippet sql) {
        if (areIn(sql) && all(sql) > quoted(sql)) {
            throw refusal("A parameter outside quotes", sql.place());
        }
    }

    /** @param declared what the statement declares */
    void requireInQueries(Snippet statement, Definitions declared) {
        boolean published =
                declared.datasets().stream().anyMatch(dataset -> dataset.kind() == DatasetKind.PublishedView);
        long inQueries = declared.flows().stream()
                .mapToLong(flow -> flow.query() instanceof FlowDefinition.Sql sql ? quoted(sql.text()) : 0)
                .sum();
        if (all(statement) > (published ? 0 : inQueries)) {
            throw refusal("A parameter of this statement", statement.place());
        }
    }

    static ProblemException refusal(String what, Place place) {
        return new ProblemException(new Problem(
                Reason.InvalidDefinition,
                what + " refers to a secret, which cannot stand there.",
                "Use a secret only in an option of a connector, or within quotes in the query of a table or a temporary view.",
                place));
    }

    private long all(Snippet sql) {
        return count(Lexer.tokens(sql.text()).stream());
    }

    private long quoted(Snippet sql) {
        return count(Lexer.tokens(sql.text()).stream().filter(token -> token.kind() == SqlToken.Kind.STRING));
    }

    private long count(Stream<SqlToken> tokens) {
        return Secrets.references(tokens.map(SqlToken::text).collect(Collectors.joining())).stream()
                .filter(references::contains)
                .count();
    }
}
