package dev.millrace.engine.table.cdc;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;

/** The keys that a batch can affect: its own, or all if it truncates. */
final class BatchKeys {
    /** Up to here keys are sent to every executor, which spares shuffling the table. The driver holds no more. */
    static final long MOST_BROADCAST = 1_000_000;

    private static final long EVENTS_PER_FILE = 2_000_000;

    private final EventColumns events;
    private final Dataset<Row> keys;
    private final long count;
    private final boolean truncates;
    private final Column inRange;

    BatchKeys(EventColumns events, Dataset<Row> batch) {
        Column first = events.keyColumns()[0];
        Row summary = batch.agg(
                        functions.count("*"),
                        functions.count_if(col(EventColumns.KIND).equalTo(EventColumns.TRUNCATE)),
                        functions.min(first),
                        functions.max(first))
                .first();
        DataType type = summary.schema().fields()[2].dataType();
        this.events = events;
        this.keys = batch.filter(EventColumns.isKeyed()).select(events.keyColumns());
        this.count = summary.getLong(0);
        this.truncates = summary.getLong(1) > 0;
        this.inRange = type instanceof NumericType || type.equals(DataTypes.StringType)
                ? first.between(lit(summary.get(2)), lit(summary.get(3))).or(first.isNull())
                : lit(true);
    }

    boolean isEmpty() {
        return count == 0;
    }

    /** How many files the batch's events should be written to. */
    int files() {
        return (int) (1 + count / EVENTS_PER_FILE);
    }

    /** The rows of those keys. The range lets Delta skip files by their statistics. */
    Dataset<Row> narrow(Dataset<Row> rows) {
        Dataset<Row> wanted = count <= MOST_BROADCAST ? functions.broadcast(keys) : keys;
        return truncates
                ? rows
                : rows.filter(inRange).as("r").join(wanted.as("k"), events.sameKey("r", "k"), "left_semi");
    }
}
