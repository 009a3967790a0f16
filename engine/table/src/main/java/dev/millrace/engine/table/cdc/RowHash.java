package dev.millrace.engine.table.cdc;

import static org.apache.spark.sql.functions.when;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A hash of a row that stays the same when its columns widen: 10, 10.0 and 10.00 are one value. It is stored, so it must not change. */
final class RowHash {
    private RowHash() {}

    /** NULL if the row is. */
    static Column of(Column row, DataType type) {
        return when(row.isNotNull(), EventColumns.hash(canonical(row, type)));
    }

    private static Column canonical(Column value, DataType type) {
        if (type instanceof StructType struct) {
            Column[] fields = Arrays.stream(struct.fields())
                    .sorted(Comparator.comparing(RowHash::name))
                    .map(field -> canonical(value.getField(field.name()), field.dataType())
                            .as(name(field)))
                    .toArray(Column[]::new);
            return when(value.isNotNull(), functions.struct(fields));
        } else if (type instanceof ArrayType array) {
            return functions.transform(value, item -> canonical(item, array.elementType()));
        } else if (type instanceof MapType map) {
            StructType entry = new StructType().add("key", map.keyType()).add("value", map.valueType());
            return functions.sort_array(functions.transform(functions.map_entries(value), item -> of(item, entry)));
        } else if (type instanceof NumericType) {
            return digits(type instanceof FloatType ? value.cast(DataTypes.DoubleType) : value);
        }
        return type instanceof DateType ? value.cast(DataTypes.TimestampNTZType) : value;
    }

    private static Column digits(Column number) {
        Column whole = number.try_cast(DataTypes.LongType);
        return when(whole.equalTo(number), whole.cast(DataTypes.StringType))
                .otherwise(
                        functions.regexp_replace(number.cast(DataTypes.StringType), "\\.0*$|(\\.\\d*[1-9])0+$", "$1"));
    }

    private static String name(StructField field) {
        return field.name().toLowerCase(Locale.ROOT);
    }
}
