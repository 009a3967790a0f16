package dev.millrace.engine.table;

import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.spark.delta.TableLayout;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.storage.RefreshRemedies;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/**
 * A table of the pipeline as an update finds it.
 *
 * @param kept the stored version, if there is one whose rows the update must keep
 */
public record TargetState(Optional<TableVersion> kept, Ledger ledger) {
    public String generation() {
        return ledger.generation();
    }

    /** A table that is about to be made or emptied. */
    public static TargetState blank(String generation) {
        return new TargetState(Optional.empty(), new Ledger(generation, Map.of()));
    }

    /** The table's layout once it takes rows with these columns. Throws if the rows that it has cannot follow. */
    public TableLayout layout(DatasetDefinition table, List<StructType> queries) {
        if (kept.isEmpty()) {
            return TableLayouts.of(table, Schemas.fresh(table, queries));
        }
        TableLayout layout =
                TableLayouts.of(table, Schemas.evolved(table, kept.get().schema(), queries));
        List<String> partitions = kept.get().layout().partitionBy();
        if (!partitions.equals(layout.partitionBy())) {
            throw RefreshRemedies.change(
                    table.name(),
                    "%s is partitioned by %s, and would be by %s"
                            .formatted(table.name(), partitions, layout.partitionBy()));
        }
        return layout;
    }
}
