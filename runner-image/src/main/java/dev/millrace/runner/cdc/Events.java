package dev.millrace.runner.cdc;

import static org.apache.spark.sql.functions.col;

import dev.millrace.runner.definition.CdcDefinition;
import dev.millrace.runner.spark.plan.Queries;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/**
 * The columns of the events that a table's flows remember. This is a stored format.
 *
 * <p>An event is <em>settled</em> if it stands for all that came before it in its key, so that no earlier one counts any
 * more. A settled upsert may lack its row, which the table then has: it is only the key's last sequence.
 *
 * @param keyNames the table's key columns, in the order of k0, k1 and so on
 */
record Events(List<String> keyNames) {
    static final String SEQUENCE = "sequence";
    static final String KIND = "kind";
    /** A hash of the values, which decides between upserts of one key and sequence. */
    static final String TIE = "tie";

    static final String SETTLED = "settled";
    /** For a settled event of type 2, where its version began. */
    static final String START = "start";
    /** The columns in which this event's NULL keeps the earlier value. */
    static final String KEEPS = "keeps";

    static final String ARRIVED = "arrived";
    static final String ROW = "row";

    static final int UPSERT = 0;
    static final int DELETE = 1;
    static final int TRUNCATE = 2;
    /** Only records that the snapshot with this version has been applied. */
    static final int SNAPSHOT = 3;

    static final String START_AT = "__START_AT";
    static final String END_AT = "__END_AT";

    static Events of(CdcDefinition cdc) {
        return new Events(cdc.keys().stream()
                .map(key -> key.toLowerCase(Locale.ROOT))
                .distinct()
                .sorted()
                .toList());
    }

    List<String> keys() {
        return IntStream.range(0, keyNames.size()).mapToObj(i -> "k" + i).toList();
    }

    Column[] keyColumns() {
        return keys().stream().map(functions::col).toArray(Column[]::new);
    }

    /** The keys of a table's row, under the names that events have for them. */
    List<Column> keysOfRow() {
        return IntStream.range(0, keyNames.size())
                .mapToObj(i -> Queries.column(keyNames.get(i)).as("k" + i))
                .toList();
    }

    /** Whether the Datasets with these aliases have one key. NULL matches NULL. */
    Column sameKey(String left, String right) {
        return keys().stream()
                .map(key -> col(left + "." + key).eqNullSafe(col(right + "." + key)))
                .reduce(Column::and)
                .orElseThrow();
    }

    static Column isKeyed() {
        return col(KIND).leq(DELETE);
    }

    /** The columns of a table that its events carry. */
    static StructType values(StructType table) {
        return DataTypes.createStructType(Arrays.stream(table.fields())
                .filter(field -> !field.name().equalsIgnoreCase(START_AT)
                        && !field.name().equalsIgnoreCase(END_AT))
                .toList());
    }

    static Column struct(StructType columns) {
        return functions.struct(Arrays.stream(columns.fieldNames())
                .map(name -> Queries.column(name).as(name))
                .toArray(Column[]::new));
    }

    /** The value in a form that Spark can compare. It has no equality for maps and variants. */
    static Column comparable(Column value, DataType type) {
        if (Queries.isOrderable(type)) {
            return value;
        } else if (type instanceof StructType struct) {
            Column[] fields = Arrays.stream(struct.fields())
                    .map(field -> comparable(value.getField(field.name()), field.dataType())
                            .as(field.name()))
                    .toArray(Column[]::new);
            return functions.when(value.isNotNull(), functions.struct(fields));
        } else if (type instanceof MapType map) {
            return functions.array_sort(functions.map_entries(
                    functions.transform_values(value, (key, item) -> comparable(item, map.valueType()))));
        }
        return type instanceof ArrayType array
                ? functions.transform(value, item -> comparable(item, array.elementType()))
                : functions.to_json(value);
    }
}
