package dev.millrace.connector.files.schema;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Turns the shapes of files into types that a table can store. Delta stores a VOID column, which can later take any type,
 * but not inside an array, nor as all the fields of a struct.
 *
 * @param sorted whether fields are put in the order of their names
 */
public record StorableTypes(Empty empty, boolean sorted, SchemaHints hints) {
    /** What becomes of a column or field that has only been empty. */
    public enum Empty {
        /** It is left out. */
        DROPPED,
        STRING,
        /** VOID where Delta can store that, and elsewhere STRING. */
        VOID,
        /** VOID, and never a type that a later value could not change: else it is left out, or its parent is VOID. */
        OPEN
    }

    public StructType columns(StructType shape) {
        return fields(shape, false);
    }

    /** Empty if the field is left out. */
    Optional<DataType> of(DataType shape, boolean inArray) {
        if (shape instanceof StructType struct) {
            StructType fields = fields(struct, inArray);
            if (Arrays.stream(fields.fields()).anyMatch(field -> !(field.dataType() instanceof NullType))) {
                return Optional.of(fields);
            }
            return fields.isEmpty() || empty == Empty.OPEN
                    ? of(DataTypes.NullType, inArray)
                    : Optional.of(TypeMerger.withLeaves(fields, leaf -> DataTypes.StringType));
        } else if (shape instanceof ArrayType array) {
            return of(array.elementType(), true)
                    .<DataType>map(DataTypes::createArrayType)
                    .or(() -> of(DataTypes.NullType, inArray));
        } else if (shape instanceof NullType) {
            if (empty == Empty.DROPPED || (empty == Empty.OPEN && inArray)) {
                return Optional.empty();
            }
            return Optional.of(empty == Empty.STRING || inArray ? DataTypes.StringType : shape);
        }
        return Optional.of(shape instanceof ValueKinds kinds ? kinds.type() : shape);
    }

    StructType fields(StructType struct, boolean inArray) {
        var fields = new ArrayList<StructField>();
        for (StructField field : struct.fields()) {
            // A hint such as items.price has to find the array that it reaches into.
            DataType shape = hints.mention(field.name())
                            && field.dataType() instanceof ArrayType array
                            && TypeMerger.isEmpty(array)
                    ? DataTypes.createArrayType(DataTypes.StringType)
                    : field.dataType();
            new StorableTypes(empty, sorted, hints.inside(field.name()))
                    .of(shape, inArray)
                    .filter(type -> !field.name().isEmpty())
                    .ifPresent(type -> fields.add(DataTypes.createStructField(field.name(), type, true)));
        }
        if (sorted) {
            fields.sort(Comparator.comparing(StructField::name));
        }
        return DataTypes.createStructType(fields);
    }
}
