package dev.millrace.engine.planning.internal;

import dev.millrace.engine.model.secret.Redaction;
import dev.millrace.engine.spark.Scala;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Spark names a column after its expression, and the name goes into the table's definition. A secret can be as plain a word as
 * a user name, so a name counts only if Spark has made it, and of a constant that holds the secret.
 */
public final class SecretNames {
    private static final Pattern EXPRESSION = Pattern.compile("[(\\[]|^CASE ");

    private SecretNames() {}

    public static Dataset<Row> checked(Dataset<Row> rows, Place place) {
        LogicalPlan plan = rows.queryExecution().analyzed();
        List<Expression> parts = Scala.list(plan.collectWithSubqueries(Scala.partial(Optional::of))).stream()
                .flatMap(node -> Scala.list(node.expressions()).stream())
                .flatMap(root -> Scala.list(root.collect(Scala.<Expression, Expression>partial(Optional::of))).stream())
                .toList();
        Set<String> constants = parts.stream()
                .flatMap(part -> part instanceof Alias alias && alias.child() instanceof Literal
                        ? Stream.of(alias.name())
                        : Stream.empty())
                .collect(Collectors.toSet());
        if (parts.stream()
                .flatMap(part -> secret(part).stream())
                .anyMatch(secret -> Stream.of(rows.columns())
                        .anyMatch(name -> name.equals(secret) ? constants.contains(name) : isMadeOf(name, secret)))) {
            throw new ProblemException(new Problem(
                    Reason.InvalidQuery,
                    "A column is computed from a secret, and would have it in its name.",
                    "Name the column with AS, or in Python with alias.",
                    place));
        }
        return rows;
    }

    private static boolean isMadeOf(String name, String constant) {
        return EXPRESSION.matcher(name).find()
                && Pattern.compile("(?<!\\w)" + Pattern.quote(constant) + "(?!\\w)")
                        .matcher(name)
                        .find();
    }

    /** A constant that holds a secret, as it stands in a name. */
    private static Optional<String> secret(Expression part) {
        if (part instanceof Literal literal && literal.value() instanceof byte[] bytes) {
            return holdsSecret(new String(bytes, StandardCharsets.UTF_8))
                    ? Optional.of(literal.sql())
                    : Optional.empty();
        }
        return part instanceof Literal literal && literal.value() instanceof UTF8String text
                ? Optional.of(text.toString()).filter(SecretNames::holdsSecret)
                : Optional.empty();
    }

    private static boolean holdsSecret(String text) {
        return !Redaction.of(text).equals(text);
    }
}
