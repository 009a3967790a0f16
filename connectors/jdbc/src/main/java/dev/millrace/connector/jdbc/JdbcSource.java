package dev.millrace.connector.jdbc;

import dev.millrace.connector.api.ReadContext;
import dev.millrace.connector.api.Source;
import dev.millrace.connector.api.StreamHistory;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * A table of a database, as a Flow reads it.
 *
 * @param options those of Spark's JDBC source, with the URL and the table among them
 * @param cursor the column by which it is read as a stream; null if it is read whole
 * @param lookback a duration or a number, as it is written
 * @param lookbackOnly whether the database is not asked for changes before the lookback
 */
record JdbcSource(
        Map<String, String> options,
        @Nullable String cursor,
        @Nullable String lookback,
        boolean lookbackOnly) implements Source {
    static final String URL = "url";
    static final String TABLE = "dbtable";

    String table() {
        return options.getOrDefault(TABLE, "");
    }

    @Override
    public String identity() {
        return "jdbc[" + table() + (cursor == null ? "" : " by " + cursor.toLowerCase(Locale.ROOT)) + "]";
    }

    @Override
    public String label() {
        return table();
    }

    @Override
    public boolean streams() {
        return cursor != null;
    }

    @Override
    public Source asStream() {
        if (streams()) {
            return this;
        }
        throw new ProblemException(
                Reason.InvalidDefinition,
                "The flow would add the whole table of a database to a streaming table on each update.",
                "Set jdbc.cursor, autoCdc.snapshots or once; or make the target a materialized view.");
    }

    @Override
    public Dataset<Row> open(ReadContext context) {
        return JdbcTable.open(context, this);
    }

    @Override
    public List<LineageName> lineage() {
        return List.of(JdbcLineage.of(options));
    }

    @Override
    public Optional<Duration> triggerInterval() {
        return Optional.of(Duration.ofMinutes(1));
    }

    /** A table that has only each key's last version is meant to be like the database. */
    @Override
    public Optional<String> loss(StreamHistory history) {
        return history.keepsVersions() ? JdbcTable.lost(history, this) : Optional.empty();
    }
}
