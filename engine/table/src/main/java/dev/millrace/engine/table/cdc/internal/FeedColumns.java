package dev.millrace.engine.table.cdc.internal;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** The columns that a change feed adds to its table's, which a query may rename or leave out. */
public enum FeedColumns {
    CHANGE_TYPE("_change_type", DataTypes.StringType),
    COMMIT_VERSION("_commit_version", DataTypes.LongType);

    private final String column;

    @SuppressWarnings("ImmutableEnumChecker")
    private final DataType type;

    FeedColumns(String column, DataType type) {
        this.column = column;
        this.type = type;
    }

    public String column() {
        return column;
    }

    /** The rows with this column added under a name. Empty if they come from no feed, or if a stream's state has lost it. */
    public Optional<Dataset<Row>> restore(Dataset<Row> rows, String as) {
        CarriedColumns columns = new CarriedColumns(rows, (node, own) -> isOf(rows, node, own), table -> List.of());
        Column[] copies = columns.output().stream()
                .filter(own -> columns.of(own).stream()
                        .anyMatch(field -> field.whole() && field.path().equals(List.of(column))))
                .map(CarriedColumns::column)
                .toArray(Column[]::new);
        return copies.length == 0 ? Optional.empty() : Optional.of(columns.with(as, copies));
    }

    /** Whether it is this column, of a feed that the rows come from. What a stream only looks up is no such feed. */
    boolean isOf(Dataset<Row> rows, LogicalPlan node, Attribute own) {
        return node.children().isEmpty()
                && node.isStreaming() == rows.isStreaming()
                && own.name().equals(column)
                && own.dataType().equals(type);
    }
}
