package dev.millrace.runner.spark.dialect;

import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.definition.Snippet;
import dev.millrace.runner.spark.Lexer;
import dev.millrace.runner.spark.SqlToken;
import java.util.List;

/** Names the Databricks syntax behind a query that Spark cannot parse. */
public final class Refusals {
    private Refusals() {}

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
