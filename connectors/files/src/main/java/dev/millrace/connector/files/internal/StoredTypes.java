package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.schema.TypeMerger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Columns that hold a {@link ForeignType} which Spark lacks. Spark reads their plain numbers or bytes, and they are decoded
 * here. A file's shape has the decoded type, and in the column's metadata the stored type and the encoding of each leaf.
 */
final class StoredTypes {
    private static final String TYPE = "millrace.storedType";
    private static final String ENCODINGS = "millrace.encodings";

    /** Makes values of a type. It is given none that is null. */
    record Decoder(DataType type, BiFunction<Object, ParsedRecord, Object> decode) {}

    private StoredTypes() {}

    /** @param encodings of the stored type's leaves, in their order */
    static StructField column(StructField stored, List<String> encodings) {
        if (encodings.stream().allMatch(ForeignType.PLAIN::equals)) {
            return stored;
        }
        return new StructField(
                stored.name(),
                decoder(stored.dataType(), encodings.iterator(), DataTypes.NullType)
                        .type(),
                true,
                new MetadataBuilder()
                        .putString(TYPE, stored.dataType().json())
                        .putStringArray(ENCODINGS, encodings.toArray(String[]::new))
                        .build());
    }

    static boolean areIn(StructType shape) {
        return Arrays.stream(shape.fields()).anyMatch(field -> field.metadata().contains(TYPE));
    }

    /** What to ask Spark for. */
    static StructType stored(StructType shape) {
        return DataTypes.createStructType(Arrays.stream(shape.fields())
                .map(field -> DataTypes.createStructField(field.name(), stored(field), true))
                .toList());
    }

    /** For rows that Spark has read as {@link #stored}, on their way into these columns. */
    static Decoder rows(StructType shape, StructType columns) {
        if (!areIn(shape)) {
            return new Decoder(shape, (row, record) -> row);
        }
        var fields = new ArrayList<Decoder>();
        for (StructField field : shape.fields()) {
            fields.add(
                    field.metadata().contains(TYPE)
                            ? decoder(
                                    stored(field),
                                    List.of(field.metadata().getStringArray(ENCODINGS))
                                            .iterator(),
                                    typeOf(columns, field.name()))
                            : new Decoder(field.dataType(), (value, record) -> value));
        }
        return struct(stored(shape), fields);
    }

    private static DataType stored(StructField field) {
        return field.metadata().contains(TYPE)
                ? DataType.fromJson(field.metadata().getString(TYPE))
                : field.dataType();
    }

    /** @param target the type that the value is meant for, NullType while that is open, or null if it has no column */
    private static Decoder decoder(DataType stored, Iterator<String> encodings, @Nullable DataType target) {
        if (stored instanceof StructType struct) {
            var fields = new ArrayList<Decoder>();
            for (StructField field : struct.fields()) {
                DataType part = target instanceof StructType known ? typeOf(known, field.name()) : target;
                fields.add(decoder(field.dataType(), encodings, part));
            }
            return struct(struct, fields);
        } else if (stored instanceof ArrayType array) {
            DataType part = target instanceof ArrayType known ? known.elementType() : target;
            return elements(array.elementType(), decoder(array.elementType(), encodings, part));
        } else if (stored instanceof MapType map) {
            Decoder key = decoder(map.keyType(), encodings, target instanceof MapType known ? known.keyType() : target);
            Decoder value =
                    decoder(map.valueType(), encodings, target instanceof MapType known ? known.valueType() : target);
            Decoder keys = elements(map.keyType(), key);
            Decoder values = elements(map.valueType(), value);
            return new Decoder(
                    DataTypes.createMapType(key.type(), value.type()),
                    (data, record) -> new ArrayBasedMapData(
                            (ArrayData) keys.decode().apply(((MapData) data).keyArray(), record),
                            (ArrayData) values.decode().apply(((MapData) data).valueArray(), record)));
        }
        return ForeignType.decoder(encodings.next(), stored, target);
    }

    private static Decoder struct(StructType stored, List<Decoder> fields) {
        StructField[] names = stored.fields();
        var decoded = new StructField[names.length];
        Arrays.setAll(
                decoded,
                i -> DataTypes.createStructField(names[i].name(), fields.get(i).type(), true));
        return new Decoder(new StructType(decoded), (row, record) -> {
            var values = new Object[names.length];
            Arrays.setAll(
                    values,
                    i -> part((InternalRow) row, i, names[i].dataType(), names[i].name(), fields.get(i), record));
            return new GenericInternalRow(values);
        });
    }

    private static Decoder elements(DataType stored, Decoder element) {
        return new Decoder(DataTypes.createArrayType(element.type()), (array, record) -> {
            var values = new Object[((ArrayData) array).numElements()];
            Arrays.setAll(values, i -> part((ArrayData) array, i, stored, i, element, record));
            return new GenericArrayData(values);
        });
    }

    private static @Nullable Object part(
            SpecializedGetters whole,
            int position,
            DataType stored,
            Object name,
            Decoder decoder,
            ParsedRecord record) {
        if (whole.isNullAt(position)) {
            return null;
        }
        record.enter(name);
        Object value = decoder.decode().apply(whole.get(position, stored), record);
        record.leave();
        return value;
    }

    private static @Nullable DataType typeOf(StructType struct, String name) {
        int index = TypeMerger.indexOf(struct, name, false);
        return index < 0 ? null : struct.fields()[index].dataType();
    }
}
