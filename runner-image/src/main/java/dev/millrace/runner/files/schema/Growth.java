package dev.millrace.runner.files.schema;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Grows a stream's schema by what new files hold. Unlike in inference, a column that exists keeps its type. */
public record Growth(Shapes shapes, boolean widens) {

    public StructType apply(StructType columns, StructType seen) {
        StructType grown = columns;
        for (StructField field : seen.fields()) {
            int index = Shapes.indexOf(grown, field.name(), false);
            grown = index < 0
                    ? grown.add(field)
                    : Shapes.withType(grown, index, grow(grown.fields()[index].dataType(), field.dataType()));
        }
        return grown;
    }

    /** The dotted names of the columns that are new or have another type. */
    public static List<String> changes(StructType before, StructType after) {
        return Arrays.stream(after.fields())
                .flatMap(field -> {
                    int index = Shapes.indexOf(before, field.name(), true);
                    return index < 0
                            ? Stream.of(field.name())
                            : changes(field.name(), before.fields()[index].dataType(), field.dataType());
                })
                .toList();
    }

    private static Stream<String> changes(String name, DataType before, DataType after) {
        if (before instanceof StructType old && after instanceof StructType grown) {
            return changes(old, grown).stream().map(inner -> name + "." + inner);
        } else if (before instanceof ArrayType old && after instanceof ArrayType grown) {
            return changes(name + ".element", old.elementType(), grown.elementType());
        }
        return before.equals(after) ? Stream.empty() : Stream.of(name);
    }

    private DataType grow(DataType column, DataType seen) {
        if (column instanceof StructType struct && seen instanceof StructType other) {
            return apply(struct, other);
        } else if (column instanceof ArrayType array) {
            return shapes.elements(seen)
                    .map(element -> DataTypes.createArrayType(grow(array.elementType(), element)))
                    .orElse(array);
        } else if (column instanceof MapType map && seen instanceof MapType other) {
            return DataTypes.createMapType(map.keyType(), grow(map.valueType(), other.valueType()));
        }
        return widens ? Widening.lossless(column, seen) : column;
    }
}
