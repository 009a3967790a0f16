package dev.millrace.connector.files.schema;

import java.io.Serializable;
import java.util.Objects;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/**
 * What a column's values look like as text. It stands in a file's shape where a type will be, because a type says too
 * little: 10.5 and n/a make a new column a STRING, but widen an INT column, and a BIGINT by just one decimal.
 */
public final class ValueKinds extends DataType implements Serializable {
    public static final int NUMBER = 1;
    /** A number is written with a point or an exponent. */
    public static final int FRACTION = 1 << 1;

    public static final int BEYOND_INT = 1 << 2;
    public static final int BEYOND_LONG = 1 << 3;
    /** A DOUBLE would round a number. */
    public static final int BEYOND_DOUBLE = 1 << 4;
    /** No DECIMAL holds a number, such as NaN or 1e300. Its digits are not counted. */
    public static final int BEYOND_DECIMAL = 1 << 5;

    public static final int PREFERS_DECIMAL = 1 << 6;
    public static final int BOOLEAN = 1 << 7;
    public static final int DATE = 1 << 8;
    public static final int TIMESTAMP = 1 << 9;
    public static final int TIMESTAMP_NTZ = 1 << 10;
    /** Such as 31.01.2026, which is taken for a date only beside one in the usual spelling. */
    public static final int OTHER_DATE = 1 << 11;
    /** A time is not midnight. */
    public static final int TIME_OF_DAY = 1 << 12;

    public static final int TEXT = 1 << 13;

    /** JSON's empty string, which is text unless other values say otherwise. */
    public static final ValueKinds BLANK = of(0);

    private static final long serialVersionUID = 1L;
    private static final int NUMBERS =
            NUMBER | FRACTION | BEYOND_INT | BEYOND_LONG | BEYOND_DOUBLE | BEYOND_DECIMAL | PREFERS_DECIMAL;
    private static final int TIMES = DATE | TIMESTAMP | TIMESTAMP_NTZ | OTHER_DATE | TIME_OF_DAY;

    private final int kinds;
    private final int wholeDigits;
    private final int scale;

    /** With the most digits that a number has before its point, and after it. */
    public ValueKinds(int kinds, int wholeDigits, int scale) {
        this.kinds = kinds;
        this.wholeDigits = wholeDigits;
        this.scale = scale;
    }

    public static ValueKinds of(int kinds) {
        return new ValueKinds(kinds, 0, 0);
    }

    public boolean hasAny(int these) {
        return (kinds & these) != 0;
    }

    public boolean covers(ValueKinds other) {
        return (other.kinds & ~kinds) == 0 && other.wholeDigits <= wholeDigits && other.scale <= scale;
    }

    public ValueKinds and(int more) {
        return new ValueKinds(kinds | more, wholeDigits, scale);
    }

    public ValueKinds and(ValueKinds other) {
        return covers(other)
                ? this
                : new ValueKinds(
                        kinds | other.kinds, Math.max(wholeDigits, other.wholeDigits), Math.max(scale, other.scale));
    }

    /** The type of a new column, which holds each of the values unchanged. */
    public DataType type() {
        if (hasAny(NUMBER) && !hasAny(~NUMBERS)) {
            return numberType();
        } else if (hasAny(DATE | TIMESTAMP | TIMESTAMP_NTZ) && !hasAny(~TIMES)) {
            if (hasAny(TIMESTAMP_NTZ) && !hasAny(TIMESTAMP)) {
                return DataTypes.TimestampNTZType;
            }
            return hasAny(TIMESTAMP | TIME_OF_DAY) ? DataTypes.TimestampType : DataTypes.DateType;
        }
        return kinds == BOOLEAN ? DataTypes.BooleanType : DataTypes.StringType;
    }

    private DataType numberType() {
        boolean decimal = !hasAny(BEYOND_DECIMAL) && wholeDigits + scale <= DecimalType.MAX_PRECISION();
        if (!hasAny(FRACTION | BEYOND_LONG | BEYOND_DECIMAL)) {
            return hasAny(BEYOND_INT) ? DataTypes.LongType : DataTypes.IntegerType;
        } else if (decimal && hasAny(BEYOND_DOUBLE | PREFERS_DECIMAL)) {
            return new DecimalType(wholeDigits + scale, scale);
        }
        return hasAny(BEYOND_DOUBLE) ? DataTypes.StringType : DataTypes.DoubleType;
    }

    /** The type that a column grows to, to hold as many of the values as a type can that its stored rows can follow. */
    DataType widen(DataType column) {
        if (column instanceof DateType) {
            return hasAny(TIME_OF_DAY) ? DataTypes.TimestampNTZType : column;
        }
        DecimalType room = TypeWidening.decimal(column).orElse(null);
        if (room == null || !hasAny(NUMBER)) {
            return column;
        } else if (TypeWidening.fitsDouble(column) && !hasAny(BEYOND_DOUBLE) && (scale > 0 || hasAny(BEYOND_DECIMAL))) {
            return DataTypes.DoubleType;
        } else if (!(column instanceof DecimalType) && scale == 0 && !hasAny(BEYOND_LONG)) {
            return TypeWidening.common(column, hasAny(BEYOND_INT) ? DataTypes.LongType : DataTypes.IntegerType);
        }
        int most = DecimalType.MAX_PRECISION();
        int whole = Math.min(Math.max(room.precision() - room.scale(), wholeDigits), most - room.scale());
        int decimals = Math.min(Math.max(room.scale(), scale), most - whole);
        return new DecimalType(whole + decimals, decimals);
    }

    @Override
    public int defaultSize() {
        return type().defaultSize();
    }

    @Override
    public DataType asNullable() {
        return this;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ValueKinds that && covers(that) && that.covers(this);
    }

    @Override
    public int hashCode() {
        return Objects.hash(kinds, wholeDigits, scale);
    }

    @Override
    public String toString() {
        return "ValueKinds(%x, %d, %d)".formatted(kinds, wholeDigits, scale);
    }
}
