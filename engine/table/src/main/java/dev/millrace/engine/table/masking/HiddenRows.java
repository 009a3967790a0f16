package dev.millrace.engine.table.masking;

import dev.millrace.engine.policy.internal.RowFilters;
import dev.millrace.engine.table.quality.PartitionCounters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows that row filters hide from one flow, whatever its query would have made of them. A dataset that it reads twice
 * is counted once. A stream's are counted as they pass. Those of other reads are counted by a job of their own, so that the query
 * still skips files; it reads nothing if the filter lets the pipeline through by who it is.
 */
public final class HiddenRows {
    private record Observer(PartitionCounters counters) implements UDF1<Boolean, Boolean> {
        @Override
        public Boolean call(@Nullable Boolean visible) {
            if (!Boolean.TRUE.equals(visible)) {
                counters.add(0);
            }
            return true;
        }
    }

    private final Map<String, List<PartitionCounters>> streams = new HashMap<>();
    private final Map<String, Dataset<Row>> whole = new HashMap<>();
    private @Nullable Map<String, Dataset<Row>> changed;

    /** Takes a dataset's rows as its policy gives them. */
    public Dataset<Row> watch(String dataset, Dataset<Row> rows) {
        if (!rows.isStreaming()) {
            RowFilters.hidden(rows, dataset).ifPresent(hidden -> whole.putIfAbsent(dataset, hidden));
            return rows;
        }
        return RowFilters.observed(rows, dataset, visible -> {
            PartitionCounters counters = new PartitionCounters(1);
            rows.sparkSession().sparkContext().register(counters);
            streams.computeIfAbsent(dataset, name -> new ArrayList<>()).add(counters);
            return functions
                    .udf(new Observer(counters), DataTypes.BooleanType)
                    .asNondeterministic()
                    .apply(visible);
        });
    }

    /** The next count is of a refresh from changes, and so only of the hidden rows that the result is told of. */
    public BiConsumer<String, Dataset<Row>> amongChanges() {
        Map<String, Dataset<Row>> added = new HashMap<>();
        changed = added;
        return added::putIfAbsent;
    }

    /** The count since the last call. The batches of a stream all join the same table, whose rows are counted for the first. */
    public long take(boolean streaming) {
        long count = 0;
        for (List<PartitionCounters> uses : streams.values()) {
            count += uses.stream()
                    .mapToLong(counters -> counters.value()[0])
                    .max()
                    .orElse(0);
            uses.forEach(PartitionCounters::reset);
        }
        List<Dataset<Row>> others = List.copyOf((changed == null ? whole : changed).values());
        changed = null;
        if (streaming) {
            whole.clear();
        }
        return count + others.stream().mapToLong(Dataset::count).sum();
    }
}
