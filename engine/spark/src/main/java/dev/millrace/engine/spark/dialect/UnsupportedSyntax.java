package dev.millrace.engine.spark.dialect;

import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.spark.Lexer;
import dev.millrace.engine.spark.SqlToken;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;

/** Names the Databricks syntax, or the mistake, behind a statement that cannot run. */
public final class UnsupportedSyntax {
    public static final String ADD_SEMICOLON = "End the statement before it with a semicolon.";
    private static final String[] BEFORE_VALUE = {
        "SELECT",
        "WHERE",
        "HAVING",
        "QUALIFY",
        "ON",
        "AND",
        "OR",
        "NOT",
        "CASE",
        "WHEN",
        "THEN",
        "ELSE",
        "BETWEEN",
        "LIKE",
        "ILIKE",
        "RLIKE",
        "LIMIT",
        "OFFSET",
        "BY",
        "OF",
        "INTERVAL",
        "COMMENT",
        "DEFAULT",
        "CATALOG",
        "SCHEMA"
    };

    private UnsupportedSyntax() {}

    /** Spark parses a parameter marker, and would only fail later. After a value, a colon starts a JSON path. */
    public static void parameters(Snippet sql) {
        List<SqlToken> tokens = Lexer.tokens(sql.text());
        for (int i = 0; i + 1 < tokens.size(); i++) {
            SqlToken colon = tokens.get(i);
            SqlToken name = tokens.get(i + 1);
            if (colon.is(":")
                    && name.isName()
                    && name.start() == colon.end()
                    && (i == 0 || needsValue(tokens.get(i - 1), colon))) {
                throw refusal(
                        "The parameter :" + name.text(),
                        "Write ${" + name.text() + "}, in quotes if it is text, and set it in spec.configuration.",
                        sql.placeOf(colon.line()));
            }
        }
    }

    private static boolean needsValue(SqlToken before, SqlToken colon) {
        return before.isAny(
                        "(", "[", ",", "=", "==", "<", ">", "<=", ">=", "<>", "!=", "<=>", "=>", "||", "+", "-", "*",
                        "/", "%")
                || (before.isAny(BEFORE_VALUE) && before.end() < colon.start());
    }

    /** For a text that did not parse or is not parsed: a later line that starts like a statement is taken for one. */
    public static void missingSemicolon(Snippet sql) {
        List<SqlToken> tokens = Lexer.tokens(sql.text());
        for (int i = 1; i + 1 < tokens.size(); i++) {
            SqlToken token = tokens.get(i);
            SqlToken after = tokens.get(i + 1);
            boolean starts = (token.isAny("CREATE", "SET", "USE") && after.isName() && !after.isAny("AS", "FROM"))
                    || (token.is("APPLY") && after.is("CHANGES"));
            if (starts && token.line() > tokens.get(i - 1).line()) {
                throw new ProblemException(new Problem(
                        Reason.SyntaxError,
                        "Expected the end of the statement, but found " + token.text() + ".",
                        ADD_SEMICOLON,
                        sql.placeOf(token.line())));
            }
        }
    }

    public static void check(Snippet sql) {
        List<SqlToken> tokens = Lexer.tokens(sql.text());
        for (int i = 1; i + 1 < tokens.size(); i++) {
            SqlToken before = tokens.get(i - 1);
            SqlToken token = tokens.get(i);
            SqlToken after = tokens.get(i + 1);
            Place place = sql.placeOf(token.line());
            if (token.is("?") && after.is("::")) {
                throw refusal("The operator ?::", "Write try_cast(value AS type).", place);
            } else if (token.is("@") && before.isName() && after.text().matches("(?i)v?\\d+")) {
                throw refusal("Time travel with @", "Write VERSION AS OF or TIMESTAMP AS OF.", place);
            } else if (before.is("*") && token.is("REPLACE") && after.is("(")) {
                throw refusal("SELECT * REPLACE", "Write * EXCEPT (column), and the new column after it.", place);
            }
        }
    }

    private static ProblemException refusal(String what, String remedy, Place place) {
        return new ProblemException(new Problem(Reason.Unsupported, what + " is not supported.", remedy, place));
    }
}
