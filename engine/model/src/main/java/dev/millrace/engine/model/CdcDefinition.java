package dev.millrace.engine.model;

import dev.millrace.report.Place;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a flow's rows are applied to its table as change events.
 *
 * @param sequence orders the events of a key; for snapshots, the snapshot's version
 * @param where what a row must meet to be an event
 * @param ignoreNulls the columns in which NULL keeps the stored value
 * @param tracked the columns whose change makes a new version
 * @param snapshots whether the query gives all rows as they now are, and not events
 */
public record CdcDefinition(
        List<String> keys,
        Place keysPlace,
        Snippet sequence,
        @Nullable Snippet where,
        @Nullable Snippet deleteWhen,
        @Nullable Snippet truncateWhen,
        ColumnChoice columns,
        @Nullable ColumnChoice ignoreNulls,
        int scdType,
        ColumnChoice tracked,
        boolean snapshots) {
    public static final String PROCESSING_TIME = "current_timestamp()";

    /** The table that keeps the events which have lost a tie in this one. */
    public static TableName tiesOf(TableName table) {
        return new TableName(table.catalog(), table.schema(), table.table() + "_ties");
    }

    public CdcDefinition orderedBy(Snippet other) {
        return new CdcDefinition(
                keys,
                keysPlace,
                other,
                where,
                deleteWhen,
                truncateWhen,
                columns,
                ignoreNulls,
                scdType,
                tracked,
                snapshots);
    }

    public boolean keepsHistory() {
        return scdType == 2;
    }

    public List<Snippet> expressions() {
        return Stream.of(sequence, where, deleteWhen, truncateWhen)
                .filter(Objects::nonNull)
                .toList();
    }
}
