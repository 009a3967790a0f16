package dev.millrace.connector.files.internal;

import com.google.common.primitives.Shorts;
import dev.millrace.connector.files.internal.StoredTypes.Decoder;
import dev.millrace.engine.spark.plan.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.function.Function;
import org.apache.arrow.memory.util.Float16;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.TimeType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Types that files have and Spark or Delta lack. Each is written as its name, and after a space any power of ten. */
final class ForeignType {
    static final String PLAIN = "plain";
    static final String INSTANT_NANOS = "instantNanos";
    static final String LOCAL_NANOS = "localNanos";
    static final String MICROS_AND_NANOS = "microsAndNanos";
    static final String TIME = "time";
    static final String UUID = "uuid";
    static final String HALF_FLOAT = "halfFloat";
    static final String WIDE_DECIMAL = "wideDecimal";

    private static final long NANOS_PER_MICRO = 1000;

    private ForeignType() {}

    /** @param target the type that the value is meant for, NullType while that is open, or null if it has no column */
    static Decoder decoder(String encoding, DataType stored, @Nullable DataType target) {
        String[] words = encoding.split(" ", 2);
        if (target instanceof LongType && Set.of(INSTANT_NANOS, LOCAL_NANOS).contains(encoding)) {
            return new Decoder(stored, (value, record) -> value);
        }
        return switch (words[0]) {
            case INSTANT_NANOS -> timestamp(DataTypes.TimestampType, target, ForeignType::ofNanos);
            case LOCAL_NANOS -> timestamp(DataTypes.TimestampNTZType, target, ForeignType::ofNanos);
            case MICROS_AND_NANOS -> timestamp(DataTypes.TimestampType, target, ForeignType::ofMicrosAndNanos);
            case TIME -> time(BigInteger.TEN.pow(Integer.parseInt(words[1])).longValueExact(), target);
            case UUID ->
                text(value -> {
                    ByteBuffer bytes = ByteBuffer.wrap((byte[]) value);
                    return new java.util.UUID(bytes.getLong(), bytes.getLong()).toString();
                });
            case HALF_FLOAT -> new Decoder(DataTypes.FloatType, (value, record) -> halfFloat((byte[]) value));
            case WIDE_DECIMAL -> {
                int scale = Integer.parseInt(words[1]);
                yield text(value -> new BigDecimal(new BigInteger((byte[]) value), scale).toPlainString());
            }
            default -> new Decoder(stored, (value, record) -> value);
        };
    }

    /** A timestamp holds microseconds. If the value has more digits, it is rescued in whole as well. */
    private static Decoder timestamp(DataType type, @Nullable DataType target, Function<Object, Instant> instant) {
        Function<Instant, String> exact = time -> type.equals(DataTypes.TimestampType)
                ? time.toString()
                : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(LocalDateTime.ofInstant(time, ZoneOffset.UTC));
        if (target == null || !(target instanceof NullType || Types.isDateTime(target))) {
            return text(instant.andThen(exact));
        }
        return new Decoder(type, (value, record) -> {
            Instant time = instant.apply(value);
            if (!time.truncatedTo(ChronoUnit.MICROS).equals(time)) {
                record.mismatch(ParsedRecord.quoted(exact.apply(time)), type);
            }
            return DateTimeUtils.instantToMicros(time);
        });
    }

    /** A Delta table has no type for a time of day. */
    private static Decoder time(long nanosPerUnit, @Nullable DataType target) {
        Function<Object, Long> nanos = value -> ((Number) value).longValue() * nanosPerUnit;
        return target instanceof TimeType && nanosPerUnit >= NANOS_PER_MICRO
                ? new Decoder(target, (value, record) -> nanos.apply(value))
                : text(value -> DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(nanos.apply(value))));
    }

    private static Decoder text(Function<Object, String> text) {
        return new Decoder(DataTypes.StringType, (value, record) -> UTF8String.fromString(text.apply(value)));
    }

    private static Instant ofNanos(Object nanos) {
        return Instant.EPOCH.plusNanos((Long) nanos);
    }

    private static Instant ofMicrosAndNanos(Object value) {
        ByteBuffer bytes = ByteBuffer.wrap((byte[]) value);
        return DateTimeUtils.microsToInstant(bytes.getLong()).plusNanos(bytes.getInt());
    }

    /** IEEE 754's binary16, with the low byte first. */
    private static float halfFloat(byte[] bytes) {
        return Float16.toFloat(Shorts.fromBytes(bytes[1], bytes[0]));
    }
}
