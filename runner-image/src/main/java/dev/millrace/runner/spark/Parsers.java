package dev.millrace.runner.spark;

import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.definition.Snippet;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserUtils;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ParsedStatement;
import org.apache.spark.sql.execution.SparkSqlParser;
import org.apache.spark.sql.types.DataType;

/** Spark's parser, with its errors placed in the user's source. It needs no session, and obeys the active one. */
public final class Parsers {
    private static final SparkSqlParser PARSER = new SparkSqlParser();

    private Parsers() {}

    @FunctionalInterface
    interface Parse<T> {
        T apply(String text) throws ParseException;
    }

    /** A query, which can only read. */
    public static LogicalPlan query(Snippet sql) {
        LogicalPlan plan = parse(sql, PARSER::parsePlan);
        if (plan.exists(node -> node instanceof Command || node instanceof ParsedStatement)) {
            throw new ProblemException(new Problem(
                    Reason.SyntaxError,
                    "This is not a query.",
                    "Write a SELECT; the flow does the writing.",
                    sql.place()));
        }
        return plan;
    }

    public static Expression expression(Snippet sql) {
        Expression expression = parse(sql, PARSER::parseExpression);
        if (expression instanceof Alias alias) {
            throw new ProblemException(new Problem(
                    Reason.SyntaxError,
                    "The expression ends before " + alias.name() + ".",
                    "Add the missing operator, or remove that word.",
                    sql.place()));
        }
        return expression;
    }

    public static DataType type(Snippet sql) {
        return parse(sql, PARSER::parseDataType);
    }

    /** The value of a string token. */
    public static String unquote(String literal) {
        return ParserUtils.unescapeSQLString(literal, false);
    }

    static <T> T parse(Snippet sql, Parse<T> parse) {
        try {
            return parse.apply(sql.text());
        } catch (Exception e) {
            if (e instanceof SparkThrowable) {
                throw SparkErrors.inSource(e, sql, Reason.SyntaxError);
            }
            throw new IllegalStateException(e);
        }
    }
}
