package dev.millrace.connector.jdbc;

import dev.millrace.api.Durations;
import dev.millrace.engine.model.text.Suggestions;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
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

    /**
     * The positions of some rows, each null if no row has one.
     *
     * @param newest the highest that is not a time in the future
     */
    record Bounds(
            long rows,
            @Nullable BigDecimal lowest,
            @Nullable BigDecimal highest,
            @Nullable BigDecimal newest) {}

    Bounds bounds(Dataset<Row> rows) {
        Column due = isTime() ? position().leq(System.currentTimeMillis() * 1000) : functions.lit(true);
        Row all = rows.agg(
                        functions.count("*"),
                        functions.min(position()),
                        functions.max(position()),
                        functions.max(functions.when(due, position())))
                .first();
        return new Bounds(all.getLong(0), decimal(all.get(1)), decimal(all.get(2)), decimal(all.get(3)));
    }

    /** Rising positions that divide the rows into at most so many ranges of like size. */
    List<BigDecimal> quantiles(Dataset<Row> rows, int ranges) {
        double[] shares = IntStream.range(1, ranges)
                .mapToDouble(range -> (double) range / ranges)
                .toArray();
        return DoubleStream.of(
                        rows.select(position().as("position")).stat().approxQuantile("position", shares, 0.25 / ranges))
                .mapToObj(BigDecimal::valueOf)
                .map(bound -> bound.setScale(
                        field.dataType() instanceof DecimalType decimal ? decimal.scale() : 0, RoundingMode.FLOOR))
                .distinct()
                .toList();
    }

    /** Each row's position. */
    Column position() {
        DataType type = field.dataType();
        if (type instanceof TimestampType) {
            return functions.unix_micros(column());
        } else if (isTime()) {
            return functions.timestamp_diff(
                    "MICROSECOND", functions.lit(time(0)), column().cast(DataTypes.TimestampNTZType));
        }
        return isWhole(type) ? column().cast(DataTypes.LongType) : column();
    }

    /** A position, to compare with {@link #position}. */
    Column number(BigDecimal position) {
        return functions.lit(field.dataType() instanceof DecimalType ? position : (Object) whole(position));
    }

    /** True for the rows from this position on, and for those that have none. */
    Column from(@Nullable BigDecimal position) {
        return position == null
                ? functions.lit(true)
                : column().geq(functions.lit(value(position))).or(column().isNull());
    }

    /** True for the rows past this position, and never NULL. */
    Column past(BigDecimal position) {
        return position().gt(number(position)).eqNullSafe(true);
    }

    /** The column's value at a position, in the class by which Spark's dialects write it. */
    Object value(BigDecimal position) {
        DataType type = field.dataType();
        if (type instanceof DecimalType decimal) {
            return position.max(BigDecimal.ONE
                    .subtract(BigDecimal.TEN.pow(decimal.precision()))
                    .movePointLeft(decimal.scale()));
        } else if (!isTime()) {
            return whole(position);
        }
        LocalDateTime time = time(whole(position));
        if (type instanceof DateType) {
            return Date.valueOf(time.toLocalDate());
        }
        return type instanceof TimestampType ? Timestamp.from(time.toInstant(ZoneOffset.UTC)) : time;
    }

    /** Whether it is a time further in the future than a time zone explains. */
    boolean isFarAhead(BigDecimal position) {
        return isTime()
                && time(whole(position))
                        .isAfter(LocalDateTime.now(ZoneOffset.UTC).plusDays(1));
    }

    boolean isTime() {
        return isTime(field.dataType());
    }

    private static long whole(BigDecimal position) {
        return position.max(BigDecimal.valueOf(Long.MIN_VALUE))
                .min(BigDecimal.valueOf(Long.MAX_VALUE))
                .longValue();
    }

    private static @Nullable BigDecimal decimal(@Nullable Object position) {
        return position == null ? null : new BigDecimal(position.toString());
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

    static boolean isWhole(DataType type) {
        return type instanceof ByteType
                || type instanceof ShortType
                || type instanceof IntegerType
                || type instanceof LongType;
    }
}
