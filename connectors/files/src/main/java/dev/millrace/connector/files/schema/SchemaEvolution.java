package dev.millrace.connector.files.schema;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Grows a stream's schema by the shapes of new files. Unlike in inference, a column that has a type can only widen. */
public record SchemaEvolution(TypeMerger shapes, StorableTypes storable, boolean widens) {

    public StructType apply(StructType columns, StructType seen) {
        return fields(columns, seen, false);
    }

    /** Whether later values could still change the type of this column of CSV. */
    public boolean mayChange(DataType column) {
        return column instanceof NullType
                || (widens
                        && (column instanceof DateType
                                || TypeWidening.decimal(column).isPresent()));
    }

    /** The dotted names of the columns that are new or have another type. */
    public static List<String> changes(StructType before, StructType after) {
        return Arrays.stream(after.fields())
                .flatMap(field -> {
                    int index = TypeMerger.indexOf(before, field.name(), true);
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

    private StructType fields(StructType columns, StructType seen, boolean inArray) {
        StructType grown = columns;
        for (StructField field : seen.fields()) {
            int index = TypeMerger.indexOf(columns, field.name(), false);
            if (index >= 0) {
                grown = TypeMerger.withType(
                        grown, index, grow(grown.fields()[index].dataType(), field.dataType(), inArray));
            }
        }
        StructType added =
                storable.fields(TypeMerger.keep(seen, name -> TypeMerger.indexOf(columns, name, false) < 0), inArray);
        for (StructField field : added.fields()) {
            grown = grown.add(field);
        }
        return grown;
    }

    private DataType grow(DataType column, DataType seen, boolean inArray) {
        if (column instanceof NullType) {
            return storable.of(seen, inArray).orElse(column);
        } else if (column instanceof StructType struct) {
            return shapes.members(seen)
                    .map(other -> fields(struct, other, inArray))
                    .orElse(struct);
        } else if (column instanceof ArrayType array) {
            return shapes.elements(seen)
                    .map(element -> DataTypes.createArrayType(grow(array.elementType(), element, true)))
                    .orElse(array);
        } else if (column instanceof MapType map && seen instanceof MapType other) {
            return DataTypes.createMapType(map.keyType(), grow(map.valueType(), other.valueType(), true));
        }
        return widens ? TypeWidening.lossless(column, seen) : column;
    }
}
