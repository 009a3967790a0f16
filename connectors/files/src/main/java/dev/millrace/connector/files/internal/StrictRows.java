package dev.millrace.connector.files.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.connector.files.schema.SchemaHints;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.delta.DeltaRules;
import dev.millrace.engine.spark.plan.Types;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.catalyst.json.JacksonParser;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.VarcharType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/**
 * Reads a JSON object as a row, with nothing lost, or refuses it. The push endpoint and the driver both use it, so that
 * what the one accepts the other can write. It needs no session, and is for one thread at a time.
 */
public final class StrictRows {
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long END_DAY = LocalDate.of(10_000, 1, 1).toEpochDay();
    private static final long MICROS_A_DAY = 86_400_000_000L;

    /** Says what is wrong as the end of a sentence about the row. It names fields, and never values. */
    public static final class Mismatch extends Exception {
        private static final long serialVersionUID = 1L;

        Mismatch(String what) {
            super(what, null, false, false);
        }
    }

    private final StructType declared;
    private final JsonFactory factory;
    private final JsonValues values;
    private final PlainJson plain;

    /** @param zone that of a time which names none */
    public StrictRows(StructType declared, String zone) {
        this(declared, zone, StrictRows::withNumbers);
    }

    private StrictRows(
            StructType declared, String zone, BiFunction<DataType, JsonValues.Step, JsonValues.Step> simple) {
        StructType columns = columns(declared);
        var options = new JSONOptions(Scala.scalaMap(Map.of()), zone, "");
        this.declared = declared;
        this.factory = options.buildJsonFactory();
        this.values = new JsonValues(columns, SchemaHints.ALL, options, TextValues.withoutOptions(zone), false, simple);
        this.plain = new PlainJson(columns, SchemaHints.ALL, values, options);
    }

    /**
     * For rows whose sender was told that they are safe. An endpoint of an earlier version accepted whatever Spark can round
     * or cut to fit, and those rows must not stop the flow.
     */
    static StrictRows ofAccepted(StructType declared, String zone) {
        var spark = new JacksonParser(
                new StructType(), new JSONOptions(Scala.scalaMap(Map.of()), zone, ""), false, Scala.seq(List.of()));
        return new StrictRows(declared, zone, (type, exact) -> {
            Function1<JsonParser, Object> lenient = spark.makeConverter(type);
            return withNumbers(type, (parser, record) -> {
                if (!parser.currentToken().isScalarValue() || type instanceof IntegralType) {
                    return exact.read(parser, record);
                }
                var trial = new ParsedRecord(0, null, record.place);
                trial.enter("");
                Object value = exact.read(parser, trial);
                value = value == null ? JsonValues.orNull(lenient, parser) : value;
                return value == null ? exact.read(parser, record) : value;
            });
        });
    }

    /** The columns of the rows that are read. */
    public static StructType columns(StructType declared) {
        return Types.bare(DeltaRules.storable(declared));
    }

    public InternalRow read(byte[] object) throws Mismatch {
        var row = new Object[declared.length()];
        try {
            var read = new GenericInternalRow(plain.read(object, row) ? row : parse(object));
            check(declared, read, "");
            return read;
        } catch (IOException e) {
            throw new Mismatch("is not valid JSON");
        }
    }

    private @Nullable Object[] parse(byte[] object) throws IOException, Mismatch {
        if (!UTF8String.fromBytes(object).isValid()) {
            throw new Mismatch("is not UTF-8");
        }
        var record = new ParsedRecord(declared.length(), null, () -> "");
        try (JsonParser parser = factory.createParser(new String(object, StandardCharsets.UTF_8))) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new Mismatch("is not a JSON object");
            }
            values.read(parser, record);
        }
        if (record.mismatch() != null) {
            throw new Mismatch("does not fit: " + record.mismatch());
        } else if (record.hasLeftovers()) {
            throw new Mismatch("has the field " + StringUtils.abbreviate(firstPath(record.leftovers()), 200)
                    + ", which is not among the columns");
        }
        return record.values;
    }

    private static String firstPath(JsonNode leftovers) {
        Map.Entry<String, JsonNode> first = leftovers.properties().iterator().next();
        return first.getKey() + (first.getValue().isObject() ? "." + firstPath(first.getValue()) : "");
    }

    /** What Delta would refuse, which would stop the flow at a row that its sender was told is safe. */
    private static void check(StructType struct, InternalRow row, String parent) throws Mismatch {
        for (int i = 0; i < struct.length(); i++) {
            StructField field = struct.fields()[i];
            DataType type = field.dataType();
            int longest = type instanceof VarcharType text
                    ? text.length()
                    : type instanceof CharType text ? text.length() : -1;
            if (row.isNullAt(i)) {
                if (!field.nullable()) {
                    throw new Mismatch("has no value for " + parent + field.name() + ", which is NOT NULL");
                }
            } else if (type instanceof StructType inner) {
                check(inner, row.getStruct(i, inner.length()), parent + field.name() + ".");
            } else if (longest >= 0 && row.getUTF8String(i).numChars() > longest) {
                throw new Mismatch("has more than " + longest + " characters in " + parent + field.name());
            }
        }
    }

    /** As Zerobus has it, a whole number is a date's days or a time's microseconds since 1970. Spark would take seconds. */
    private static JsonValues.Step withNumbers(DataType type, JsonValues.Step other) {
        boolean isDate = type instanceof DateType;
        if (!isDate && !(type instanceof TimestampType) && !(type instanceof TimestampNTZType)) {
            return other;
        }
        long perDay = isDate ? 1 : MICROS_A_DAY;
        return (parser, record) -> {
            if (parser.currentToken() != JsonToken.VALUE_NUMBER_INT) {
                return other.read(parser, record);
            }
            long number = parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                    ? Long.MAX_VALUE
                    : parser.getLongValue();
            if (number < FIRST_DAY * perDay || number >= END_DAY * perDay) {
                record.mismatch(parser.getText(), type);
                return null;
            }
            return isDate ? (Object) (int) number : (Object) number;
        };
    }
}
