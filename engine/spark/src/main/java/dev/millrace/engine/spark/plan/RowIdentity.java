package dev.millrace.engine.spark.plan;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Values that can be sorted and compared, and are equal only for rows that are the same. SQL's own equality will not do:
 * it has none for maps, and takes -0.0 for 0.0 and, under a collation, 'a' for 'A'.
 */
public final class RowIdentity {
    private static final Map<String, String> EXACT_JSON = Map.of(
            "timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXXXX",
            "timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
            "timeZone", "UTC",
            "ignoreNullFields", "true");

    private RowIdentity() {}

    public static List<Column> of(StructType schema) {
        return Arrays.stream(schema.fields()).map(RowIdentity::of).toList();
    }

    public static Column of(StructField field) {
        Column value = Queries.column(field.name());
        if (isPlain(field.dataType())) {
            return value;
        } else if (field.dataType().equals(DataTypes.DoubleType)
                || field.dataType().equals(DataTypes.FloatType)) {
            return value.cast(DataTypes.StringType);
        }
        return functions.to_json(functions.struct(value.as("v")), EXACT_JSON);
    }

    /** Whether a value of this type is its own identity. */
    public static boolean isPlain(DataType type) {
        return type instanceof IntegralType
                || type instanceof DecimalType
                || type instanceof DatetimeType
                || type instanceof BooleanType
                || type instanceof BinaryType
                || type.equals(DataTypes.StringType);
    }
}
