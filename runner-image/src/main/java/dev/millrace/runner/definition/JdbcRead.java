package dev.millrace.runner.definition;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table of a database.
 *
 * @param options those of Spark's JDBC source, with the URL and the table among them
 * @param cursor the column by which it is read as a stream; null if it is read whole
 * @param lookback a duration or a number, as it is written
 * @param lookbackOnly whether the database is not asked for changes before the lookback
 */
public record JdbcRead(
        Map<String, String> options,
        @Nullable String cursor,
        @Nullable String lookback,
        boolean lookbackOnly) {
    public static final String URL = "url";
    public static final String TABLE = "dbtable";

    public String table() {
        return options.getOrDefault(TABLE, "");
    }
}
