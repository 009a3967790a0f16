package dev.millrace.engine.model;

import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Code that steps through the snapshots of a source. */
public interface SnapshotFunction {
    /** All rows of a source, and a constant that says as of when. */
    record Snapshot(Dataset<Row> rows, Column version) {}

    /** Empty if there is no newer snapshot. The last version comes as one row of one column. */
    Optional<Snapshot> after(SparkSession spark, Optional<Dataset<Row>> lastVersion);
}
