package dev.millrace.runner.table;

import dev.millrace.runner.cdc.ChangeFeed;
import dev.millrace.runner.definition.CdcDefinition;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.quality.Counts;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Rows that one flow hands to its table, to be committed whole or not at all.
 *
 * @param id its number within the flow and the table's generation
 * @param viewCounts what the rules of the views in the query saw; known once the rows have been computed
 */
public record Batch(FlowNode flow, long id, Dataset<Row> rows, Mode mode, Supplier<Counts> viewCounts) {
    public enum Mode {
        APPEND,
        REPLACE_ALL,
        REPLACE_WHERE,
        MERGE;

        /** Whether a batch builds on the ones before it, so that their counts add up. */
        public boolean accumulates() {
            return this == APPEND || this == MERGE;
        }
    }

    /** The columns that these rows of a flow give its table. */
    public static StructType columns(FlowNode flow, Dataset<Row> rows) {
        if (flow.target().isSink()) {
            // Delta has no table without a column.
            return new StructType().add("unused", DataTypes.BooleanType);
        }
        CdcDefinition cdc = flow.definition().cdc();
        return cdc == null ? rows.schema() : new ChangeFeed(cdc, rows).tableColumns();
    }
}
