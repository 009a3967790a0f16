package dev.millrace.engine.flows.incremental;

import dev.millrace.engine.spark.delta.SourceTable;
import dev.millrace.engine.spark.delta.TableChanges;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Estimates, from the sizes of files, whether a refresh from changes is less work than a recompute. */
final class CostModel {
    /** Below this, the work is in starting jobs, of which a recompute has fewer. */
    private static final long SMALL_BYTES = 256 << 10;

    /** Rows that may go are shuffled to cancel them, before the work that all rows cost. */
    private static final int WEIGHT_OF_REMOVALS = 2;

    private CostModel() {}

    static boolean isSmall(List<SourceTable> reads) {
        return bytes(reads) < SMALL_BYTES;
    }

    /**
     * A recompute reads all sources and writes the view. Both ways write the groups. To work from changes is to read
     * those and the groups, and to look through the view for the rows that go, unless none can.
     */
    static boolean favoursChanges(
            ViewQuery query, RefreshBasis stored, Map<SourceTable, TableChanges> changes, long viewBytes) {
        long changed = query.reads().stream()
                .map(source -> Objects.requireNonNull(changes.get(source)))
                .mapToLong(change -> change.bytes() * (change.onlyAdds() ? 1 : WEIGHT_OF_REMOVALS))
                .sum();
        long groups = stored.groups().values().stream()
                .mapToLong(GroupStore.Kept::bytes)
                .sum();
        return changed + groups / 2 < bytes(query.reads()) + viewBytes / 2;
    }

    private static long bytes(List<SourceTable> reads) {
        return reads.stream().mapToLong(source -> source.latest().bytes()).sum();
    }
}
