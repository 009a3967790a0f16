package dev.millrace.engine.model;

import dev.millrace.report.Place;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A query that is code. It is called again for each plan, since the columns of what it reads may have changed. */
public interface QueryFunction {
    /** Tells what the code reads, and opens only what it insists on looking into. */
    void trace(SparkSession spark, Reads reads);

    Dataset<Row> rows(SparkSession spark, Reads reads);

    /** Where the code gets its rows. */
    interface Reads {
        Dataset<Row> open(Relation relation, Place place);

        /** The code will read this, and needs no rows yet. */
        default void note(Relation relation, Place place) {}

        /** The code is about to run a job on these rows. */
        default void takesRows(Dataset<Row> rows) {}
    }
}
