package dev.millrace.runner.jdbc;

import dev.millrace.api.Durations;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.spark.plan.Queries;
import dev.millrace.runner.text.Suggestions;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * The column by which a table is followed. A position is a number's value, or a time's microseconds since 1970.
 *
 * @param lookback how far before the highest position each read starts
 */
record Cursor(StructField field, BigDecimal lookback) {
    private static final String TIME_LOOKBACK = "5m";
    private static final String NUMBER_LOOKBACK = "1000";

    static Cursor of(StructType columns, String name, @Nullable String lookback) {
        List<String> names = List.of(columns.fieldNames());
        StructField field = Queries.field(columns, name)
                .orElseThrow(() -> new ProblemException(
                        Reason.InvalidDefinition,
                        "The table has no column " + name + " to use as the cursor.",
                        Suggestions.orElse(name, names, "Its columns are " + String.join(", ", names) + ".")));
        DataType type = field.dataType();
        if (isTime(type)) {
            String time = Objects.requireNonNullElse(lookback, TIME_LOOKBACK);
            return new Cursor(
                    field,
                    BigDecimal.valueOf(
                            time.equals("0") ? 0 : Durations.parse(time).toSeconds() * 1_000_000));
        } else if (!isWhole(type) && !(type instanceof DecimalType)) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "The cursor %s has the type %s, which a database may order or round in its own way."
                            .formatted(name, type.sql()),
                    "Choose a column of times, dates, or whole or decimal numbers; or read snapshots.");
        } else if (lookback != null && !lookback.matches("[0-9]{1,18}")) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "The cursor %s is a number, and the lookback %s is not a whole one.".formatted(name, lookback),
                    "Write how many values to look back, such as 1000.");
        }
        return new Cursor(field, new BigDecimal(Objects.requireNonNullElse(lookback, NUMBER_LOOKBACK)));
    }

    /** The highest position among the rows, if any has one. */
    Optional<BigDecimal> highest(Dataset<Row> rows) {
        Column most = functions.max(column());
        DataType type = field.dataType();
        Column position = type instanceof TimestampType
                ? functions.unix_micros(most)
                : isTime(type)
                        ? functions.timestamp_diff(
                                "MICROSECOND", functions.lit(time(0)), most.cast(DataTypes.TimestampNTZType))
                        : most;
        return Optional.ofNullable(
                        rows.agg(position.cast(DataTypes.StringType)).first().getString(0))
                .map(BigDecimal::new);
    }

    /** True for the rows from this position on, and for those that have none. The database can evaluate it. */
    Column from(@Nullable BigDecimal position) {
        return position == null
                ? functions.lit(true)
                : column().geq(value(position)).or(column().isNull());
    }

    /** True for the rows past this position, and never NULL. */
    Column past(BigDecimal position) {
        return column().gt(value(position)).eqNullSafe(true);
    }

    private Column value(BigDecimal position) {
        DataType type = field.dataType();
        if (type instanceof DecimalType decimal) {
            BigDecimal least = BigDecimal.ONE
                    .subtract(BigDecimal.TEN.pow(decimal.precision()))
                    .movePointLeft(decimal.scale());
            return functions.lit(position.max(least).toPlainString()).cast(type);
        }
        long whole = position.max(BigDecimal.valueOf(Long.MIN_VALUE)).longValueExact();
        if (type instanceof TimestampType) {
            return functions.lit(time(whole).toInstant(ZoneOffset.UTC));
        }
        return functions.lit(
                isWhole(type)
                        ? (Object) whole
                        : type instanceof DateType ? time(whole).toLocalDate() : time(whole));
    }

    private Column column() {
        return Queries.column(field.name());
    }

    private static LocalDateTime time(long micros) {
        return LocalDateTime.ofEpochSecond(0, 0, ZoneOffset.UTC).plus(micros, ChronoUnit.MICROS);
    }

    private static boolean isTime(DataType type) {
        return type instanceof TimestampType || type instanceof TimestampNTZType || type instanceof DateType;
    }

    private static boolean isWhole(DataType type) {
        return type instanceof ByteType
                || type instanceof ShortType
                || type instanceof IntegerType
                || type instanceof LongType;
    }
}
