package dev.millrace.runner.query;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.GeographyType;
import org.apache.spark.sql.types.GeometryType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimeType;

/**
 * Turns into text what Spark's JSON writer cannot print, at any depth. It refuses times and shapes, and prints the key of a
 * map as it is held in memory, such as a date as its number of days.
 */
final class Printable {
    private Printable() {}

    static Column of(Column value, DataType type) {
        if (isPrintable(type)) {
            return value;
        } else if (type instanceof ArrayType array) {
            return functions.transform(value, (Column element) -> of(element, array.elementType()));
        } else if (type instanceof MapType map) {
            return functions.transform_keys(
                    functions.transform_values(value, (key, item) -> of(item, map.valueType())),
                    (key, item) -> asText(key, map.keyType()));
        } else if (type instanceof StructType struct) {
            return functions.when(value.isNotNull(), fields(value, struct));
        }
        return type instanceof TimeType ? value.cast("string") : functions.hex(functions.st_asbinary(value));
    }

    static Column asText(Column value, DataType type) {
        return type instanceof BinaryType
                ? functions.hex(value)
                : of(value, type).cast("string");
    }

    /** Two fields may have one name, so they are taken by position. */
    private static Column fields(Column value, StructType struct) {
        StructField[] fields = struct.fields();
        StructType numbered = new StructType();
        for (int i = 0; i < fields.length; i++) {
            numbered = numbered.add("_" + i, fields[i].dataType());
        }
        Column renamed = value.cast(numbered);
        return functions.struct(IntStream.range(0, fields.length)
                .mapToObj(
                        i -> of(renamed.getField("_" + i), fields[i].dataType()).as(fields[i].name()))
                .toArray(Column[]::new));
    }

    private static boolean isPrintable(DataType type) {
        if (type instanceof ArrayType array) {
            return isPrintable(array.elementType());
        } else if (type instanceof MapType map) {
            DataType key = map.keyType();
            return isPrintable(map.valueType())
                    && (key instanceof StringType || key instanceof NumericType || key instanceof BooleanType);
        } else if (type instanceof StructType struct) {
            return Arrays.stream(struct.fields()).allMatch(field -> isPrintable(field.dataType()));
        }
        return !(type instanceof TimeType || type instanceof GeometryType || type instanceof GeographyType);
    }
}
