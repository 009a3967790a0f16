package dev.millrace.engine.language;

import dev.millrace.engine.language.sql.NameParser;
import dev.millrace.engine.model.ColumnDefinition;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.spark.dialect.Parsers;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.protocol.EndpointSettings;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.DataType;

/** Works out, from a Flow's column list, what producers send. The endpoint and the driver both go by it. */
public final class PushSchemas {
    /** With a column's name, a field that the endpoint adds to a row so that a null is not taken for a missing value. */
    public static final String SENT_AS_NULL = "__millrace_null_";

    private PushSchemas() {}

    /** Columns that the table fills itself are left out. */
    public static PushedColumns of(EndpointSettings.Table table, Snippet list) {
        if (table.token() == null || table.token().name() == null || list.text().isBlank()) {
            throw invalid(
                    "A Flow with push needs the Secret of its tokens and the columns of its rows.",
                    "Set push.tokenSecretRef.name, and target.schema or push.schema.",
                    list.place());
        }
        List<String> fields = new ArrayList<>();
        List<String> selected = new ArrayList<>();
        for (ColumnDefinition column : NameParser.columns(list).columns()) {
            Snippet fallback = column.defaultValue();
            if (column.type() == null) {
                throw invalid(
                        "The column " + column.name() + " has no type.",
                        "Give every pushed column one.",
                        column.place());
            } else if (column.generatedAs() == null && column.identity() == null) {
                DataType type = Parsers.type(column.type());
                String name = Queries.quote(column.name());
                fields.add(name + " " + type.sql() + (column.notNull() && fallback == null ? " NOT NULL" : ""));
                String value = fallback == null
                        ? name
                        : "coalesce(%s, CAST((%s\n) AS %s))".formatted(name, fallback.text(), type.sql());
                if (fallback != null && !column.notNull()) {
                    String flag = Queries.quote(SENT_AS_NULL + column.name());
                    fields.add(flag + " BOOLEAN");
                    value = "CASE WHEN %s THEN %s ELSE %s END".formatted(flag, name, value);
                }
                selected.add(fallback == null ? name : value + " AS " + name);
            }
        }
        if (fields.isEmpty()) {
            throw invalid("The pushed rows would have no column.", "Add one that is not generated.", list.place());
        }
        return new PushedColumns(String.join(", ", fields), String.join(", ", selected));
    }

    private static ProblemException invalid(String message, String remedy, Place place) {
        return new ProblemException(new Problem(Reason.InvalidDefinition, message, remedy, place));
    }
}
