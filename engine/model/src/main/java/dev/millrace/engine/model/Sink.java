package dev.millrace.engine.model;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** A place outside the pipeline that takes a stream's batches. After a crash it may be given the last one again. */
public interface Sink {
    /** Throws if rows with these columns cannot go there. */
    default void check(StructType columns) {}

    /** Whether it can take a later value for a row that it already has. */
    default boolean takesUpdates() {
        return true;
    }

    /** Is called on the stream's own thread, with rows that have been computed. */
    void write(Dataset<Row> rows, long batch);
}
