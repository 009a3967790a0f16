package dev.millrace.engine.spark.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/** Which changes of a schema the rows that are already stored can follow. */
public final class Types {
    private static final List<DataType> INTEGERS =
            List.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType);

    private Types() {}

    /** Two definitions of a column that no one type can hold without loss. */
    public static final class Conflict extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public Conflict(String column, String first, String second) {
            super("the column %s is %s, and would become %s".formatted(column, first, second));
        }
    }

    /** The columns of both, those of the first in their order and spelling. */
    public static StructType merge(StructType first, StructType second) {
        return merge("", first, second);
    }

    private static StructType merge(String path, StructType first, StructType second) {
        List<StructField> fields = new ArrayList<>();
        for (StructField old : first.fields()) {
            fields.add(Queries.field(second, old.name())
                    .map(now -> new StructField(
                            old.name(),
                            wider(path + old.name(), old.dataType(), now.dataType()),
                            old.nullable() || now.nullable(),
                            new MetadataBuilder()
                                    .withMetadata(old.metadata())
                                    .withMetadata(now.metadata())
                                    .build()))
                    .orElseGet(() -> new StructField(old.name(), old.dataType(), true, old.metadata())));
        }
        Arrays.stream(second.fields())
                .filter(now -> Queries.field(first, now.name()).isEmpty())
                .forEach(fields::add);
        return DataTypes.createStructType(fields);
    }

    private static DataType wider(String path, DataType first, DataType second) {
        if (first instanceof StructType a && second instanceof StructType b) {
            return merge(path + ".", a, b);
        } else if (first instanceof ArrayType a && second instanceof ArrayType b) {
            return DataTypes.createArrayType(wider(path + ".element", a.elementType(), b.elementType()));
        } else if (first instanceof MapType a && second instanceof MapType b) {
            return DataTypes.createMapType(
                    wider(path + ".key", a.keyType(), b.keyType()),
                    wider(path + ".value", a.valueType(), b.valueType()));
        } else if (holds(first, second)) {
            return first;
        } else if (holds(second, first)) {
            return second;
        }
        throw new Conflict(path, first.sql(), second.sql());
    }

    /** Whether every value of the narrow type is a value of the wide one. */
    public static boolean holds(DataType wide, DataType narrow) {
        int rank = INTEGERS.indexOf(narrow);
        if (wide instanceof DecimalType a && narrow instanceof DecimalType b) {
            return a.scale() >= b.scale() && a.precision() - a.scale() >= b.precision() - b.scale();
        } else if (wide instanceof DecimalType decimal && rank >= 0) {
            return decimal.precision() - decimal.scale() >= (narrow.equals(DataTypes.LongType) ? 20 : 10);
        } else if (wide.equals(DataTypes.DoubleType) && (narrow.equals(DataTypes.FloatType) || rank >= 0)) {
            return !narrow.equals(DataTypes.LongType);
        } else if (wide instanceof TimestampNTZType && narrow instanceof DateType) {
            return true;
        }
        return wide.equals(narrow) || narrow instanceof NullType || (rank >= 0 && INTEGERS.indexOf(wide) > rank);
    }

    /** Every column and nested field that holds a value of its own, by its path in lower case. */
    public static Map<String, DataType> leaves(StructType schema) {
        Map<String, DataType> leaves = new LinkedHashMap<>();
        addLeaves("", schema, leaves);
        return leaves;
    }

    private static void addLeaves(String path, DataType type, Map<String, DataType> leaves) {
        if (type instanceof StructType struct) {
            for (StructField field : struct.fields()) {
                addLeaves(
                        (path.isEmpty() ? "" : path + ".") + field.name().toLowerCase(Locale.ROOT),
                        field.dataType(),
                        leaves);
            }
        } else if (type instanceof ArrayType array) {
            addLeaves(path + ".element", array.elementType(), leaves);
        } else if (type instanceof MapType map) {
            addLeaves(path + ".key", map.keyType(), leaves);
            addLeaves(path + ".value", map.valueType(), leaves);
        } else {
            leaves.put(path, type);
        }
    }

    /** Only names and types: everything may be NULL, and no metadata is left. */
    public static StructType bare(StructType schema) {
        return (StructType) rebuild(
                schema, field -> new StructField(field.name(), field.dataType(), true, Metadata.empty()), type -> type);
    }

    /** With STRING for what is only ever NULL, which has no type that a file can hold. */
    public static StructType withoutVoid(StructType schema) {
        return (StructType) rebuild(schema, field -> field, Types::notVoid);
    }

    /**
     * The same, but VOID stays where Delta can store it, so that the column can take its type from a later value. That is
     * outside arrays and maps, and not as all the fields of a struct.
     *
     * @param typed columns that need a type now
     */
    public static StructType withStorableVoid(StructType schema, List<String> typed) {
        return DataTypes.createStructType(Arrays.stream(schema.fields())
                .map(field -> new StructField(
                        field.name(),
                        storable(field.dataType(), typed.stream().noneMatch(field.name()::equalsIgnoreCase)),
                        field.nullable(),
                        field.metadata()))
                .toList());
    }

    private static DataType storable(DataType type, boolean mayBeVoid) {
        if (mayBeVoid && type instanceof StructType struct && !isAllVoid(struct)) {
            return withStorableVoid(struct, List.of());
        }
        return mayBeVoid && type instanceof NullType ? type : rebuild(type, field -> field, Types::notVoid);
    }

    public static boolean isAllVoid(StructType struct) {
        return Arrays.stream(struct.fields()).allMatch(field -> field.dataType() instanceof NullType);
    }

    private static DataType notVoid(DataType leaf) {
        return leaf instanceof NullType ? DataTypes.StringType : leaf;
    }

    private static DataType rebuild(DataType type, UnaryOperator<StructField> fields, UnaryOperator<DataType> leaf) {
        if (type instanceof StructType struct) {
            return DataTypes.createStructType(Arrays.stream(struct.fields())
                    .map(field -> new StructField(
                            field.name(), rebuild(field.dataType(), fields, leaf), field.nullable(), field.metadata()))
                    .map(fields)
                    .toList());
        } else if (type instanceof ArrayType array) {
            return DataTypes.createArrayType(rebuild(array.elementType(), fields, leaf));
        } else if (type instanceof MapType map) {
            return DataTypes.createMapType(
                    rebuild(map.keyType(), fields, leaf), rebuild(map.valueType(), fields, leaf));
        }
        return leaf.apply(type);
    }

    public static boolean isDateTime(DataType type) {
        return type instanceof DateType || type instanceof TimestampType || type instanceof TimestampNTZType;
    }
}
