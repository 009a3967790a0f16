package dev.millrace.runner.jdbc;

import dev.millrace.runner.connector.ConnectorOptions;
import dev.millrace.runner.definition.JdbcRead;
import dev.millrace.runner.spark.CommandSessions;
import dev.millrace.runner.spark.plan.Types;
import dev.millrace.runner.spark.stream.OwnStreams;
import dev.millrace.runner.table.Writer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** A table of a database, read whole or as a stream by its cursor. */
public final class JdbcTable {
    /** Without it, PostgreSQL's driver holds the whole result in memory. */
    private static final String FETCH_SIZE = "5000";

    private final SparkSession spark;
    private final JdbcRead read;

    private JdbcTable(SparkSession spark, JdbcRead read) {
        this.spark = spark;
        this.read = read;
    }

    public static Dataset<Row> open(SparkSession spark, JdbcRead read, Writer writer) {
        String column = read.cursor();
        if (column == null) {
            return new JdbcTable(spark, read).rows();
        }
        // Otherwise a time in a condition is written in the session's zone, and the database reads it in the JVM's.
        SparkSession own = CommandSessions.from(spark);
        own.conf().set("spark.sql.datetime.java8API.enabled", "false");
        JdbcTable table = new JdbcTable(own, read);
        StructType columns = Types.bare(table.rows().schema());
        Cursor cursor = Cursor.of(columns, column, read.lookback());
        return OwnStreams.of(
                spark,
                columns,
                "jdbc[" + read.table() + "]",
                folder -> new CursorBatches(own, table, columns, cursor, writer, folder));
    }

    /** Asks the database for the columns now, and for the rows when they are used. */
    Dataset<Row> rows() {
        return spark.read()
                .format("jdbc")
                .option("fetchsize", FETCH_SIZE)
                .options(ConnectorOptions.ready(spark, read.options()))
                .load();
    }
}
