package dev.millrace.engine.spark.dialect;

import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.spark.Lexer;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.SqlToken;
import dev.millrace.engine.spark.Trees;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;

/** Broken queries that Spark parses all the same, because it takes a keyword for a column or an alias. */
final class KeywordMistakes {
    private static final String[] BEFORE_COLUMN = {
        "AS", "BY", "FROM", "JOIN", "WHERE", "ON", "HAVING", "QUALIFY", "AND", "OR", "NOT", "LIKE"
    };

    private KeywordMistakes() {}

    public static void check(LogicalPlan query, Snippet sql) {
        trailingCommas(query, sql);
        List<SqlToken> tokens = Lexer.tokens(sql.text());
        if (tokens.size() < 2) {
            return;
        }
        SqlToken last = tokens.get(tokens.size() - 1);
        SqlToken before = tokens.get(tokens.size() - 2);
        if (last.isAny("FROM", "WHERE", "HAVING", "QUALIFY", "LIMIT")
                && (before.isName() || before.is(")") || (before.is("*") && last.is("FROM")))
                && !before.isAny(BEFORE_COLUMN)) {
            throw mistake(
                    "The query ends at " + last.text() + ".",
                    "Finish the clause, or remove that word.",
                    sql.placeOf(last.line()));
        }
    }

    /** Spark reads {@code SELECT a, FROM t} as a column named from, with the alias t, that comes from no table. */
    private static LogicalPlan trailingCommas(LogicalPlan plan, Snippet sql) {
        for (Expression item : Scala.list(plan.expressions())) {
            if (item instanceof Alias alias
                    && alias.child() instanceof UnresolvedAttribute column
                    && column.name().equalsIgnoreCase("FROM")
                    && Scala.list(plan.collectLeaves()).stream().allMatch(OneRowRelation.class::isInstance)
                    && !plan.exists(node -> node instanceof SubqueryAlias)) {
                throw mistake(
                        "A column is missing before FROM.",
                        "Add one, or remove the comma that ends the list.",
                        sql.placeOf(Trees.line(column)));
            }
        }
        return Trees.below(plan, child -> trailingCommas(child, sql));
    }

    private static ProblemException mistake(String message, String remedy, Place place) {
        return new ProblemException(new Problem(Reason.SyntaxError, message, remedy, place));
    }
}
