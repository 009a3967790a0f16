package dev.millrace.engine.spark.dialect;

import dev.millrace.engine.spark.Lexer;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.SqlToken;
import dev.millrace.engine.spark.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.analysis.UnresolvedHaving;
import org.apache.spark.sql.catalyst.analysis.UnresolvedStarExceptOrReplace;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import scala.Option;

/**
 * QUALIFY, which Spark lacks. The condition becomes one more column of its SELECT, which is filtered on and dropped.
 *
 * <p>{@code SELECT a FROM t QUALIFY c} is parsed as {@code SELECT a, __qualify(0) AS __qualify FROM t}. The condition
 * is parsed apart, on its own lines, and takes the marker's place in the plan.
 */
public final class Qualify {
    private static final String COLUMN = "__qualify";

    private final List<Expression> conditions = new ArrayList<>();
    private final String text;

    Qualify(String written, Function<String, Expression> parser) {
        List<SqlToken> tokens = Lexer.tokens(written);
        TokenEdits edits = new TokenEdits(written);
        // By depth of brackets, the FROM of the SELECT that is open there.
        Map<Integer, SqlToken> from = new HashMap<>();
        int depth = 0;
        int next = 1;
        while (next < tokens.size() - 1) {
            int i = next++;
            SqlToken token = tokens.get(i);
            SqlToken before = tokens.get(i - 1);
            depth += before.nesting();
            if (token.is("SELECT") || before.is("(")) {
                from.remove(depth);
            } else if (token.is("FROM") && !before.isAny("DISTINCT", ".")) {
                from.putIfAbsent(depth, token);
            } else if (from.containsKey(depth) && startsClause(before, token, tokens.get(i + 1))) {
                next = end(tokens, i + 2);
                SqlToken last = tokens.get(next - 1);
                edits.insert(from.get(depth).start(), ", %s(%d) AS %1$s ".formatted(COLUMN, conditions.size()));
                edits.replace(token, last, " ");
                conditions.add(parser.apply(
                        "\n".repeat(token.line() - 1) + "(" + written.substring(token.end(), last.end()) + ")"));
                depth -= last.nesting();
            }
        }
        this.text = edits.apply();
    }

    /** The word is not reserved, so it may also name a column or a table. */
    private static boolean startsClause(SqlToken before, SqlToken token, SqlToken after) {
        return token.is("QUALIFY")
                && !before.isAny(
                        ".", ",", "AS", "FROM", "JOIN", "WHERE", "ON", "BY", "AND", "OR", "NOT", "HAVING", "WHEN",
                        "THEN", "=")
                && (after.isName()
                        || after.is("(")
                        || Character.isDigit(after.text().charAt(0)));
    }

    /** The index after the condition's last token. */
    private static int end(List<SqlToken> tokens, int second) {
        int depth = tokens.get(second - 1).nesting();
        for (int i = second; i < tokens.size(); i++) {
            SqlToken token = tokens.get(i);
            boolean sorts = token.isAny("ORDER", "SORT", "CLUSTER", "DISTRIBUTE")
                    && i + 1 < tokens.size()
                    && tokens.get(i + 1).is("BY");
            boolean follows =
                    token.isAny(")", ";", "LIMIT", "OFFSET", "UNION", "INTERSECT", "EXCEPT", "MINUS", "WINDOW");
            if (depth == 0 && (sorts || follows) && !tokens.get(i - 1).isAny(".", "AND", "OR", "=", "<", ">")) {
                return i;
            }
            depth += token.nesting();
        }
        return tokens.size();
    }

    /** The text for Spark's parser. */
    String text() {
        return text;
    }

    /** Puts the conditions into the plan of {@link #text}. */
    LogicalPlan complete(LogicalPlan plan) {
        if (conditions.isEmpty()) {
            return plan;
        }
        LogicalPlan select = plan instanceof UnresolvedHaving having ? having.child() : plan;
        if (!select.expressions().exists(item -> item instanceof Alias alias && isMarker(alias.child()))) {
            return Trees.below(plan, this::complete);
        }
        LogicalPlan filled = select.mapExpressions(item -> Trees.up(
                item,
                part -> isMarker(part)
                        ? conditions.get((Integer) part.children().head().eval(null))
                        : part));
        LogicalPlan whole = plan instanceof UnresolvedHaving ? plan.mapChildren(child -> filled) : filled;
        NamedExpression others = new UnresolvedStarExceptOrReplace(
                Option.empty(), Scala.seq(List.of(Scala.seq(List.of(COLUMN)))), Option.empty());
        return new Project(Scala.seq(List.of(others)), new Filter(Trees.column(COLUMN), complete(whole)));
    }

    private static boolean isMarker(Expression part) {
        return part instanceof UnresolvedFunction function
                && function.nameParts().head().equals(COLUMN);
    }

    /** Spells out an alias of the select list in the conditions. Spark refuses such an alias inside a window. */
    public static LogicalPlan inline(LogicalPlan plan, String name) {
        Optional<Expression> meaning = Scala.list(plan.expressions()).stream()
                .filter(item -> item instanceof Alias alias && alias.name().equalsIgnoreCase(name))
                .map(alias -> alias.children().head())
                .findFirst();
        UnaryOperator<Expression> spellOut = part -> part instanceof UnresolvedAttribute column
                        && String.join(".", Scala.list(column.nameParts())).equalsIgnoreCase(name)
                ? meaning.orElse(part)
                : part;
        LogicalPlan changed = plan.mapExpressions(
                item -> item instanceof Alias alias && alias.name().equals(COLUMN) ? Trees.up(item, spellOut) : item);
        return Trees.below(changed, child -> child.analyzed() ? child : inline(child, name));
    }
}
