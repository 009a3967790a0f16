package dev.millrace.engine.model;

import java.io.Serializable;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Pattern;

/** The full name of a table or a view. Names ignore letter case, so each part is kept in lower case. */
public record TableName(String catalog, String schema, String table) implements Comparable<TableName>, Serializable {
    private static final Pattern PLAIN = Pattern.compile("[a-z_][a-z0-9_]*");
    private static final Comparator<TableName> ORDER = Comparator.comparing(TableName::catalog)
            .thenComparing(TableName::schema)
            .thenComparing(TableName::table);

    public TableName {
        catalog = catalog.toLowerCase(Locale.ROOT);
        schema = schema.toLowerCase(Locale.ROOT);
        table = table.toLowerCase(Locale.ROOT);
    }

    @Override
    public int compareTo(TableName other) {
        return ORDER.compare(this, other);
    }

    /** The name as it is written in SQL. */
    @Override
    public String toString() {
        return quote(catalog) + "." + quote(schema) + "." + quote(table);
    }

    private static String quote(String part) {
        return PLAIN.matcher(part).matches() ? part : "`" + part.replace("`", "``") + "`";
    }

    /** The name with no quoting, as reports show it. */
    public String dotted() {
        return catalog + "." + schema + "." + table;
    }

    /** The last part as it is written in SQL. */
    public String lastPart() {
        return quote(table);
    }

    public TableName quarantine() {
        return new TableName(catalog, schema, table + "_quarantine");
    }
}
