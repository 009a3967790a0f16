package dev.millrace.engine.spark.delta;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** What a Delta table's metadata says. */
public record TableLayout(
        StructType schema,
        List<String> partitionBy,
        List<String> clusterBy,
        @Nullable String comment,
        Map<String, String> properties) {
    public TableLayout withProperties(Map<String, String> others) {
        return new TableLayout(schema, partitionBy, clusterBy, comment, others);
    }

    public TableLayout withSchema(StructType other) {
        return new TableLayout(other, partitionBy, clusterBy, comment, properties);
    }
}
