package dev.millrace.engine.table;

import static org.apache.spark.sql.functions.abs;
import static org.apache.spark.sql.functions.lit;

import dev.millrace.engine.model.TableName;
import dev.millrace.engine.spark.SparkErrors;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.spark.plan.Types;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.VariantType;

/**
 * Stops at a value that its column's type would change. Spark's cast, even in ANSI mode, makes 19 of 19.99 and a day of a
 * time. The check is plain SQL, since a function of our own would keep a materialized view from being incremental.
 */
public final class ExactCast {
    private static final String MARK = "__millrace_misfit\0";
    private static final DataType WHOLE = DataTypes.createDecimalType(38, 0);
    private static final int LONGEST_VALUE = 1000;

    /** A DOUBLE has 15 sure digits and a FLOAT 6, so 0.1 + 0.2 is 0.30. */
    private static final double DOUBLE_NOISE = 1e-14;

    private static final double FLOAT_NOISE = 2e-7;

    /** Spark would also take the seat 12F and 0x1p3 for numbers. */
    private static final String NUMBER = "^\\s*[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?\\s*$";

    private static final String WHOLE_NUMBER = "^\\s*[-+]?\\d+\\s*$";
    private static final String NOT_FINITE = "(?i)^\\s*[-+]?(nan|inf|infinity)\\s*$";

    /** Spark would also take 09:30 for that time today, and a spreadsheet's day 46053 for a year. */
    private static final String STARTS_WITH_DATE = "^\\s*([-+]\\d*)?\\d{4}-\\d";

    private ExactCast() {}

    /** The value, still of its own type. */
    static Column checked(Column value, DataType from, StructField column, TableName table) {
        String message = "A value does not fit the column %s of %s, which is %s, so nothing of its batch was written."
                .formatted(column.name(), table, column.dataType().sql());
        Column error = functions.raise_error(functions.concat(lit(MARK + message + "\0"), value.cast("string")));
        return changes(value, from, column.dataType())
                .map(changed -> functions.when(changed, error).otherwise(value))
                .orElse(value);
    }

    /** Empty unless the error is one that {@link #checked} has raised. */
    public static Optional<ProblemException> explain(Throwable error) {
        return ExceptionUtils.getThrowableList(error).stream()
                .filter(cause -> SparkErrors.condition(cause).equals("USER_RAISED_EXCEPTION"))
                .map(cause -> ((SparkThrowable) cause).getMessageParameters().getOrDefault("errorMessage", ""))
                .filter(text -> text.startsWith(MARK))
                .findFirst()
                .map(text -> text.split("\0", 3))
                .map(parts -> new ProblemException(
                        new Problem(
                                Reason.ValueDoesNotFit,
                                parts[1],
                                "Declare a type that holds it, or say in the query what becomes of it, with round, CAST or try_cast.",
                                null),
                        "The value: " + StringUtils.abbreviate(parts[2], LONGEST_VALUE),
                        null));
    }

    /** True for a value that the cast would change. Empty if there is no such value. */
    private static Optional<Column> changes(Column value, DataType from, DataType to) {
        if (from instanceof StructType given && to instanceof StructType wanted) {
            return Arrays.stream(given.fields())
                    .flatMap(field -> Queries.field(wanted, field.name())
                            .flatMap(other -> changes(value.getField(field.name()), field.dataType(), other.dataType()))
                            .stream())
                    .reduce(Column::or);
        } else if (from instanceof ArrayType given && to instanceof ArrayType wanted) {
            return changesAny(value, given.elementType(), wanted.elementType());
        } else if (from instanceof MapType given && to instanceof MapType wanted) {
            return Stream.of(
                            changesAny(functions.map_keys(value), given.keyType(), wanted.keyType()),
                            changesAny(functions.map_values(value), given.valueType(), wanted.valueType()))
                    .flatMap(Optional::stream)
                    .reduce(Column::or);
        } else if (from instanceof VariantType && (to instanceof NumericType || to instanceof DateType)) {
            return changes(value.cast("string"), DataTypes.StringType, to);
        } else if (from instanceof VariantType && Types.isDateTime(to)) {
            return changes(value.cast("string"), DataTypes.StringType, to)
                    .map(functions.schema_of_variant(value).equalTo("STRING")::and);
        } else if (from.equals(to) || to instanceof StringType || (Types.holds(to, from) && !isFloating(to))) {
            return Optional.empty();
        }
        return keeps(value, from, to).map(kept -> value.isNotNull().and(functions.not(kept.eqNullSafe(true))));
    }

    private static Optional<Column> changesAny(Column array, DataType from, DataType to) {
        UnaryOperator<Column> test = item -> changes(item, from, to).orElseThrow();
        return changes(array, from, to).map(unused -> functions.exists(array, test::apply));
    }

    private static Optional<Column> keeps(Column value, DataType from, DataType to) {
        Column cast = value.try_cast(to);
        if (from instanceof StringType) {
            return Optional.of(keepsText(value, cast, to));
        } else if (Types.isDateTime(from) && to instanceof DateType) {
            return Optional.of(cast.cast(from).equalTo(value));
        } else if (!(from instanceof NumericType)) {
            return Optional.empty();
        } else if (to instanceof BooleanType) {
            return Optional.of(value.isin(0, 1));
        } else if (to instanceof TimestampType) {
            // The number counts seconds. Milliseconds would give a year such as 58000.
            return Optional.of(functions.year(cast).between(1, 9999));
        } else if (isFloating(to)) {
            return Optional.of(keepsAsFloating(value, from, cast));
        } else if (to instanceof NumericType && isFloating(from)) {
            Column noise = abs(value.cast("double")).multiply(from instanceof FloatType ? FLOAT_NOISE : DOUBLE_NOISE);
            return Optional.of(abs(cast.cast("double").minus(value)).leq(noise));
        }
        return Optional.of(cast.try_cast(from).equalTo(value)).filter(kept -> to instanceof NumericType);
    }

    /** Whoever declares FLOAT or DOUBLE asks for the nearest fraction, but not for another whole number or for infinity. */
    private static Column keepsAsFloating(Column value, DataType from, Column cast) {
        return isFloating(from) || (from instanceof DecimalType decimal && decimal.scale() > 0)
                ? abs(cast).notEqual(Double.POSITIVE_INFINITY).or(cast.equalTo(value))
                : cast.try_cast(WHOLE).equalTo(value.cast(WHOLE));
    }

    private static Column keepsText(Column value, Column cast, DataType to) {
        if (to instanceof DecimalType decimal) {
            DataType finest = DataTypes.createDecimalType(38, 38 - decimal.precision() + decimal.scale());
            // With a precision of 38, the finest type has no digit to spare.
            Column longer = value.rlike("\\.\\d{%d}0*[1-9]\\d*\\s*$".formatted(decimal.scale()));
            return cast.cast(finest).equalTo(value.try_cast(finest)).and(functions.not(longer));
        } else if (isFloating(to)) {
            return functions
                    .when(value.rlike(WHOLE_NUMBER), cast.try_cast(WHOLE).equalTo(value.try_cast(WHOLE)))
                    .when(value.rlike(NUMBER), abs(cast).notEqual(Double.POSITIVE_INFINITY))
                    .otherwise(value.rlike(NOT_FINITE).and(cast.isNotNull()));
        } else if (Types.isDateTime(to)) {
            // A DATE would drop a time of day, and a TIMESTAMP_NTZ a zone.
            DataType finer = to instanceof DateType ? DataTypes.TimestampNTZType : DataTypes.TimestampType;
            return value.rlike(STARTS_WITH_DATE).and(cast.cast(finer).equalTo(value.try_cast(finer)));
        }
        return cast.isNotNull();
    }

    private static boolean isFloating(DataType type) {
        return type instanceof DoubleType || type instanceof FloatType;
    }
}
