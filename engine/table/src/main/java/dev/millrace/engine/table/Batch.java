package dev.millrace.engine.table;

import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.model.CdcDefinition;
import dev.millrace.engine.table.cdc.ChangeFeed;
import dev.millrace.engine.table.quality.Counts;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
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
 * @param columns those that the flow gives its table
 * @param removed for a patch, the rows that go
 * @param marks numbers to commit with the rows, given the version that the commit will make
 */
public record Batch(
        FlowNode flow,
        long id,
        Dataset<Row> rows,
        Mode mode,
        Supplier<Counts> viewCounts,
        StructType columns,
        Optional<Dataset<Row>> removed,
        LongFunction<Map<String, Long>> marks) {

    public Batch(FlowNode flow, long id, Dataset<Row> rows, Mode mode, Supplier<Counts> viewCounts) {
        this(flow, id, rows, mode, viewCounts, columns(flow, rows), Optional.empty(), version -> Map.of());
    }

    public enum Mode {
        APPEND,
        REPLACE_ALL,
        REPLACE_WHERE,
        MERGE,
        /** Adds some rows to a materialized view, and removes others. */
        PATCH;

        /** Whether a batch builds on the ones before it, so that their counts add up. */
        public boolean accumulates() {
            return this == APPEND || this == MERGE || this == PATCH;
        }
    }

    /** The same rows, computed another way. */
    public Batch of(Dataset<Row> same) {
        return new Batch(flow, id, same, mode, viewCounts, columns, removed, marks);
    }

    /** The same, with more counts that are known once the rows have been computed. */
    public Batch counting(Supplier<Counts> more) {
        return new Batch(flow, id, rows, mode, () -> viewCounts.get().plus(more.get()), columns, removed, marks);
    }

    public Batch patch(Dataset<Row> added, Optional<Dataset<Row>> gone) {
        return new Batch(flow, id, added, Mode.PATCH, viewCounts, columns, gone, marks);
    }

    public Batch marked(LongFunction<Map<String, Long>> others) {
        return new Batch(flow, id, rows, mode, viewCounts, columns, removed, others);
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
