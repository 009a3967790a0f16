package dev.millrace.engine.language.sql;

import dev.millrace.engine.model.PolicyClause;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.spark.dialect.Parsers;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.report.Place;
import dev.millrace.report.Reason;
import java.util.ArrayList;
import java.util.List;

/** Reads what follows MASK and ROW FILTER. */
final class PolicyClauses {
    private PolicyClauses() {}

    static PolicyClause mask(TokenCursor in, String column) {
        Place place = in.place();
        List<String> function = in.parts();
        List<String> arguments = new ArrayList<>(List.of(Queries.quote(column)));
        if (in.accept("USING", "COLUMNS")) {
            arguments.addAll(arguments(in));
        }
        return new PolicyClause(column, function, arguments, place);
    }

    static PolicyClause filter(TokenCursor in) {
        Place place = in.place();
        List<String> function = in.parts();
        in.expect("ON");
        return new PolicyClause(null, function, arguments(in), place);
    }

    private static List<String> arguments(TokenCursor in) {
        return in.list(() -> {
            Snippet argument = in.until("a column or a constant", () -> in.at(","));
            if (!Parsers.isColumnOrConstant(Parsers.expression(argument))) {
                throw in.error(
                        Reason.SyntaxError,
                        argument.text() + " is neither a column nor a constant.",
                        "Move the expression into the function.");
            }
            return argument.text();
        });
    }
}
