package dev.millrace.connector.jdbc;

import com.google.common.hash.Hashing;
import dev.millrace.connector.api.ConnectorOptions;
import dev.millrace.connector.api.ReadContext;
import dev.millrace.connector.api.StreamHistory;
import dev.millrace.engine.spark.CommandSessions;
import dev.millrace.engine.spark.plan.Types;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.jdbc.JdbcDialects;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A table of a database, read whole or as a stream by its cursor. */
final class JdbcTable {
    /** Without it, PostgreSQL's driver holds the whole result in memory. */
    private static final String FETCH_SIZE = "5000";

    /** They speak of the table's columns, which another query does not have. */
    private static final List<String> COLUMN_OPTIONS =
            List.of("partitionColumn", "lowerBound", "upperBound", "numPartitions", "customSchema");

    private final SparkSession spark;
    private final JdbcSource read;
    private final String url;

    private JdbcTable(SparkSession spark, JdbcSource read) {
        this.spark = spark;
        this.read = read;
        this.url = options().getOrDefault(JdbcSource.URL, "");
    }

    static Dataset<Row> open(ReadContext context, JdbcSource read) {
        SparkSession spark = context.spark();
        if (read.cursor() == null) {
            return new JdbcTable(spark, read).rows();
        }
        JdbcTable table = withCursor(spark, read);
        StructType columns = Types.bare(table.rows().schema());
        Cursor cursor = table.cursor(columns);
        return context.stream(
                "jdbc[" + read.table() + "]",
                columns,
                (flow, folder) -> new CursorBatches(
                        table.spark, table, columns, cursor, flow.fence(), new PollLog(flow.files(), folder)));
    }

    /** Describes the rows that the cursor has read, and that have since been changed or deleted. */
    static Optional<String> lost(StreamHistory history, JdbcSource read) {
        PollLog log =
                new PollLog(history.flow().files(), history.flow().checkpoint().source(history.number()));
        JdbcTable table = withCursor(history.spark(), read);
        StructType columns = Types.bare(table.rows().schema());
        long gone = new CursorBatches(table.spark, table, columns, table.cursor(columns), () -> {}, log).gone();
        return gone <= 0
                ? Optional.empty()
                : Optional.of("the database has changed or deleted %d of the rows that were read from %s"
                        .formatted(gone, table.label()));
    }

    private static JdbcTable withCursor(SparkSession spark, JdbcSource read) {
        // Otherwise a time in a condition is written in the session's zone, and the database reads it in the JVM's.
        SparkSession own = CommandSessions.from(spark);
        own.conf().set("spark.sql.datetime.java8API.enabled", "false");
        return new JdbcTable(own, read);
    }

    private Cursor cursor(StructType columns) {
        return Cursor.of(columns, Objects.requireNonNull(read.cursor()), read.lookback());
    }

    /** Asks the database for the columns now, and for the rows when they are used. */
    Dataset<Row> rows() {
        return spark.read().format("jdbc").options(options()).load();
    }

    /**
     * The rows from this position on or without one, and of the others those that meet the condition. These are two queries, so
     * that the first can use an index.
     */
    Dataset<Row> rows(Cursor cursor, @Nullable BigDecimal from, @Nullable String condition) {
        if (from == null) {
            return rows();
        }
        Dataset<Row> recent = where("%s OR %s IS NULL"
                .formatted(compare(cursor, ">=", from), quote(cursor.field().name())));
        return condition == null
                ? recent
                : recent.union(where("%s AND (%s)".formatted(compare(cursor, "<", from), condition)));
    }

    /** Spark's own reader with predicates would give the driver its properties in lower case. */
    private Dataset<Row> where(String condition) {
        return query("SELECT * FROM %s WHERE %s".formatted(name(), condition), options());
    }

    /** The answer to a query in the database's own SQL. */
    List<Row> ask(String query) {
        Map<String, String> options = options();
        COLUMN_OPTIONS.forEach(options::remove);
        return query(query, options).collectAsList();
    }

    private Dataset<Row> query(String query, Map<String, String> options) {
        options.put(JdbcSource.TABLE, "(" + query + ") answer");
        return spark.read().format("jdbc").options(options).load();
    }

    /** What follows FROM. */
    String name() {
        return options().getOrDefault(JdbcSource.TABLE, "");
    }

    /** For a message. */
    String label() {
        return StringUtils.abbreviate(StringUtils.normalizeSpace(read.table()), 100);
    }

    /** It stays the same when only a password in the URL changes. */
    String address() {
        return Hashing.sha256()
                .hashString(url.replaceAll("(?i)password=[^&;]*|[^/:]*@", ""), StandardCharsets.UTF_8)
                .toString();
    }

    boolean isPostgres() {
        return url.startsWith("jdbc:postgresql:");
    }

    boolean isLookbackOnly() {
        return read.lookbackOnly();
    }

    String compare(Cursor cursor, String operator, BigDecimal position) {
        return quote(cursor.field().name()) + " " + operator + " " + literal(cursor.value(position));
    }

    String quote(String column) {
        return JdbcDialects.get(url).quoteIdentifier(column);
    }

    String literal(Object value) {
        if (value instanceof BigDecimal number) {
            return number.toPlainString();
        }
        return String.valueOf(JdbcDialects.get(url)
                .compileValue(value instanceof LocalDateTime time ? Timestamp.valueOf(time) : value));
    }

    /** Secrets are filled in anew for each query. */
    private Map<String, String> options() {
        Map<String, String> written = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        written.put("fetchsize", FETCH_SIZE);
        written.putAll(read.options());
        return ConnectorOptions.ready(spark, written);
    }
}
