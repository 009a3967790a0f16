package dev.millrace.connector.files.schema;

import dev.millrace.engine.spark.plan.Types;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.TimestampType;

/** The order among simple types. */
final class TypeWidening {
    private static final List<DataType> WHOLE =
            List.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType);
    /** As Delta counts them when it widens a column. */
    private static final List<Integer> WHOLE_DIGITS = List.of(10, 10, 10, 20);

    private static final DecimalType BIGINT_WITH_DECIMALS = new DecimalType(38, 18);

    private TypeWidening() {}

    /** The narrowest type for values of two different types. */
    static DataType common(DataType first, DataType second) {
        if (first instanceof ValueKinds a && second instanceof ValueKinds b) {
            return a.and(b);
        } else if (WHOLE.contains(first) && WHOLE.contains(second)) {
            return WHOLE.get(Math.max(WHOLE.indexOf(first), WHOLE.indexOf(second)));
        } else if (first instanceof NumericType && second instanceof NumericType) {
            return decimal(first)
                    .flatMap(a -> decimal(second).flatMap(b -> wider(a, b)))
                    .orElse(DataTypes.DoubleType);
        } else if (Types.isDateTime(first) && Types.isDateTime(second)) {
            return first instanceof TimestampType || second instanceof TimestampType
                    ? DataTypes.TimestampType
                    : DataTypes.TimestampNTZType;
        }
        return DataTypes.StringType;
    }

    /** The type that a column grows to for the other's values, if rows already written keep their exact values. */
    static DataType lossless(DataType column, DataType seen) {
        if (seen instanceof ValueKinds kinds) {
            return kinds.widen(column);
        } else if (column instanceof DateType && Types.isDateTime(seen) && !(seen instanceof DateType)) {
            return DataTypes.TimestampNTZType;
        } else if (column.equals(seen) || !(column instanceof NumericType && seen instanceof NumericType)) {
            return column;
        }
        DataType common = common(column, seen);
        if (!(common instanceof DoubleType) || column instanceof DoubleType || fitsDouble(column)) {
            return common;
        }
        // A file of a typed format does not tell how many decimals its floating-point numbers have.
        return decimal(column)
                .flatMap(room -> wider(room, BIGINT_WITH_DECIMALS))
                .orElse(column);
    }

    /** Whether Delta can widen the type to DOUBLE. It cannot a BIGINT, which might be rounded. */
    static boolean fitsDouble(DataType type) {
        return type instanceof FloatType || (WHOLE.contains(type) && !type.equals(DataTypes.LongType));
    }

    /** The DECIMAL that holds every value of an exact type. */
    static Optional<DecimalType> decimal(DataType type) {
        if (WHOLE.contains(type)) {
            return Optional.of(new DecimalType(WHOLE_DIGITS.get(WHOLE.indexOf(type)), 0));
        }
        return type instanceof DecimalType decimal ? Optional.of(decimal) : Optional.empty();
    }

    private static Optional<DataType> wider(DecimalType a, DecimalType b) {
        int scale = Math.max(a.scale(), b.scale());
        int precision = Math.max(a.precision() - a.scale(), b.precision() - b.scale()) + scale;
        return precision > DecimalType.MAX_PRECISION()
                ? Optional.empty()
                : Optional.of(new DecimalType(precision, scale));
    }
}
