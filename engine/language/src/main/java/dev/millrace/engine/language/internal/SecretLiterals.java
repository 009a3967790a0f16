package dev.millrace.engine.language.internal;

import dev.millrace.engine.model.Scope;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.model.secret.Secrets;
import dev.millrace.engine.spark.Trees;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The secrets that parameters have brought into a query's strings. They join the parsed plan just before it is analysed, so the
 * query's text, which is stored and shown, has only their references, and no secret is ever read as SQL.
 */
public final class SecretLiterals {
    private final Scope scope;
    private final List<String> references;

    public SecretLiterals(Snippet sql, Scope scope) {
        this.scope = scope;
        this.references = Secrets.references(scope.settings()).stream()
                .filter(sql.text()::contains)
                .toList();
    }

    public boolean isEmpty() {
        return references.isEmpty();
    }

    /** The plan with its secrets, from a parser of the query that takes the settings to parse with. */
    public LogicalPlan parse(Function<Map<String, String>, LogicalPlan> parser) {
        if (isEmpty()) {
            return parser.apply(scope.settings());
        }
        // The parser would otherwise compute the rows of VALUES from the references.
        Scope lazy = scope.with(
                SQLConf.EAGER_EVAL_OF_UNRESOLVED_INLINE_TABLE_ENABLED().key(), "false");
        return Trees.everywhere(parser.apply(lazy.settings()), this::filled);
    }

    private Expression filled(Expression part) {
        return part instanceof Literal literal
                        && literal.value() instanceof UTF8String text
                        && references.stream().anyMatch(text.toString()::contains)
                ? Literal.create(fill(text.toString()), literal.dataType())
                : part;
    }

    private String fill(String text) {
        return Secrets.of(scope.settings()).fill(text);
    }
}
