package dev.millrace.connector.files.internal;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.millrace.connector.files.schema.ValueKinds;
import java.math.BigDecimal;
import java.math.MathContext;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.ShortType;
import org.jspecify.annotations.Nullable;

/**
 * A number as programs write it, such as -12.50 or 1.5e-3, and the types that hold it unchanged.
 *
 * @param whole whether it has neither a point nor an exponent
 * @param code whether its text says more than its value, as in 02139, +4930123 and 12E3
 * @param wholeDigits those of its value before the point, which 0.5 has none of
 * @param scale those after the point, without zeros at the end
 */
record NumberLiteral(String text, boolean whole, boolean code, int wholeDigits, int scale) {
    /** Any number of this many digits comes back from a DOUBLE as it went in. */
    static final int DOUBLE_DIGITS = 15;

    private static final int LONG_DIGITS = 18;
    private static final int LONGEST = 1000;
    private static final int LONGEST_EXPONENT = 4;

    /** Null if the text is no such number. Java's parsers would also take 12F, 0x1p3 and the digits of other scripts. */
    static @Nullable NumberLiteral of(String text) {
        int start = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
        int point = pastDigits(text, start);
        int end = point < text.length() && text.charAt(point) == '.' ? pastDigits(text, point + 1) : point;
        if ((point == start && end <= point + 1) || text.length() > LONGEST) {
            return null;
        }
        boolean code = text.charAt(0) == '+' || (point > start + 1 && text.charAt(start) == '0');
        if (end < text.length()) {
            return scientific(text, end, code, end > point || (point == start + 1 && text.charAt(end) == 'e'));
        }
        int first = start;
        while (first < point && text.charAt(first) == '0') {
            first++;
        }
        int last = end;
        while (last > point + 1 && text.charAt(last - 1) == '0') {
            last--;
        }
        return new NumberLiteral(text, end == point, code, point - first, Math.max(0, last - point - 1));
    }

    /** @param usual whether what comes before the exponent is as programs write it: 1.2E3 or 1e3, but not 12E3 */
    private static @Nullable NumberLiteral scientific(String text, int letter, boolean code, boolean usual) {
        boolean signed = text.startsWith("-", letter + 1) || text.startsWith("+", letter + 1);
        int digits = letter + (signed ? 2 : 1);
        if (Character.toLowerCase(text.charAt(letter)) != 'e'
                || digits == text.length()
                || text.length() - digits > LONGEST_EXPONENT
                || pastDigits(text, digits) < text.length()) {
            return null;
        }
        BigDecimal value = new BigDecimal(text).stripTrailingZeros();
        int wholeDigits = value.signum() == 0 ? 0 : Math.max(0, value.precision() - value.scale());
        return new NumberLiteral(text, false, code || !(usual || signed), wholeDigits, Math.max(0, value.scale()));
    }

    ValueKinds kinds() {
        int kinds = ValueKinds.NUMBER | (whole ? 0 : ValueKinds.FRACTION);
        if (scale == 0) {
            Long value = asLong();
            kinds |= value == null || value != value.intValue() ? ValueKinds.BEYOND_INT : 0;
            kinds |= value == null && wholeDigits <= DecimalType.MAX_PRECISION() ? ValueKinds.BEYOND_LONG : 0;
        }
        // A long id stays exact beside other numbers, even if this one happens to be a DOUBLE.
        kinds |= (whole ? wholeDigits <= DOUBLE_DIGITS : fitsDouble()) ? 0 : ValueKinds.BEYOND_DOUBLE;
        return Math.max(1, wholeDigits) + scale > DecimalType.MAX_PRECISION()
                ? ValueKinds.of(kinds | ValueKinds.BEYOND_DECIMAL)
                : new ValueKinds(kinds, Math.max(1, wholeDigits), scale);
    }

    /**
     * The value in a numeric type, or null if that would cut or round it.
     *
     * @param declared whether someone chose the type. To choose FLOAT or DOUBLE is to ask for the nearest fraction.
     */
    @Nullable
    Object as(DataType type, boolean declared) {
        boolean nearest = declared && !whole;
        if (type instanceof DoubleType) {
            double value = NumberInput.parseDouble(text, true);
            return (nearest ? isInRange(value) : fitsDouble()) ? value : null;
        } else if (type instanceof FloatType) {
            float value = NumberInput.parseFloat(text, true);
            return isInRange(value) && (nearest || isRoundedTo(value)) ? value : null;
        } else if (type instanceof DecimalType decimal) {
            return scale <= decimal.scale() && wholeDigits <= decimal.precision() - decimal.scale()
                    ? Decimal.apply(new BigDecimal(text), decimal.precision(), decimal.scale())
                    : null;
        }
        Long value = asLong();
        if (value == null) {
            return null;
        } else if (type instanceof IntegerType) {
            return value == value.intValue() ? value.intValue() : null;
        } else if (type instanceof ShortType) {
            return value == value.shortValue() ? value.shortValue() : null;
        } else if (type instanceof ByteType) {
            return value == value.byteValue() ? value.byteValue() : null;
        }
        return value;
    }

    private @Nullable Long asLong() {
        if (whole && wholeDigits <= LONG_DIGITS) {
            return Long.parseLong(text);
        } else if (scale > 0 || wholeDigits > LONG_DIGITS + 1) {
            return null;
        }
        var value = new BigDecimal(text).toBigInteger();
        return value.bitLength() < Long.SIZE ? value.longValue() : null;
    }

    /** Whether the nearest DOUBLE gives the same digits back, as it does for what a program printed from one. */
    private boolean fitsDouble() {
        if (wholeDigits + scale <= DOUBLE_DIGITS) {
            return true;
        }
        double value = NumberInput.parseDouble(text, true);
        if (!isInRange(value)) {
            return false;
        }
        String shortest = NumberOutput.toString(value, true);
        return shortest.equals(text)
                || isRoundedTo(value)
                || (!whole && new BigDecimal(shortest).compareTo(new BigDecimal(text)) == 0);
    }

    private boolean isRoundedTo(double value) {
        var written = new BigDecimal(text);
        return new BigDecimal(value).round(new MathContext(written.precision())).compareTo(written) == 0;
    }

    private boolean isInRange(double value) {
        return Double.isFinite(value) && (value != 0 || wholeDigits + scale == 0);
    }

    private static int pastDigits(String text, int from) {
        int at = from;
        while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
            at++;
        }
        return at;
    }
}
