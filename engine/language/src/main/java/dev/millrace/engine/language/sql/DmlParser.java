package dev.millrace.engine.language.sql;

import dev.millrace.engine.model.Findings;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.spark.dialect.Parsers;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.ArrayList;
import java.util.List;

/** Reads a statement of an update. */
public final class DmlParser {
    private DmlParser() {}

    public static DmlStatement read(Snippet text) {
        List<Snippet> statements = Script.statements(text, new Findings());
        TokenCursor in = new TokenCursor(statements.size() == 1 ? statements.get(0) : text);
        boolean deletes = in.accept("DELETE", "FROM");
        if (statements.size() != 1 || (!deletes && !in.accept("UPDATE"))) {
            throw in.error(
                    Reason.Unsupported,
                    "An update's statement is one DELETE or one UPDATE.",
                    "Give each by itself. A flow adds rows, and millrace sql reads them.");
        }
        List<String> table = in.parts();
        String alias =
                in.accept("AS") || !(in.atEnd() || in.atAny("SET", "WHERE")) ? in.name() : table.get(table.size() - 1);
        Snippet assignments = null;
        if (!deletes) {
            in.expect("SET");
            assignments = in.until("an assignment", () -> in.at("WHERE"));
        }
        Snippet condition = in.accept("WHERE") ? plain(in.rest("a condition")) : Snippet.of("true", text.source());
        in.expectEnd();
        return new DmlStatement(
                table,
                alias,
                assignments,
                assignments == null ? List.of() : assigned(new TokenCursor(assignments), alias),
                condition);
    }

    private static List<String> assigned(TokenCursor in, String alias) {
        List<String> columns = new ArrayList<>();
        do {
            List<String> name = in.parts();
            columns.add(name.get(name.size() > 1 && name.get(0).equalsIgnoreCase(alias) ? 1 : 0));
            in.expect("=");
            plain(in.until("a value", () -> in.at(",")));
        } while (in.accept(","));
        in.expectEnd();
        return columns;
    }

    private static Snippet plain(Snippet expression) {
        if (Parsers.hasSubquery(Parsers.expression(expression))) {
            throw new ProblemException(new Problem(
                    Reason.Unsupported,
                    "A statement cannot hold a subquery.",
                    "Find the values with millrace sql, and list them.",
                    expression.place()));
        }
        return expression;
    }
}
