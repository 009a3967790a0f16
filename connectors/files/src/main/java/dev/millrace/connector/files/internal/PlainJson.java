package dev.millrace.connector.files.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import dev.millrace.connector.files.internal.JsonBytes.Token;
import dev.millrace.connector.files.schema.SchemaHints;
import dev.millrace.report.ProblemException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.function.ToIntFunction;
import java.util.stream.DoubleStream;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.internal.LegacyBehaviorPolicy;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a line that is one object in strict JSON, with nothing to rescue, straight from its bytes. It gives the values
 * that {@link JsonValues} would, or gives up.
 */
final class PlainJson {
    private interface Step {
        /** The next value, which is not null, or GIVE_UP. */
        Object read(JsonBytes json) throws IOException;
    }

    private interface Shortcut {
        /** The value of the token just read, or null to have it parsed. */
        @Nullable
        Object convert(Token token, JsonBytes json);
    }

    private static final Object GIVE_UP = new Object();
    private static final double[] POWERS_OF_TEN = DoubleStream.iterate(1, power -> power * 10)
            .limit(NumberLiteral.DOUBLE_DIGITS)
            .toArray();

    private final JsonValues parsed;
    private final JSONOptions options;
    private final JsonFactory factory;
    private final Members root;

    PlainJson(StructType columns, SchemaHints declared, JsonValues parsed, JSONOptions options) {
        this.parsed = parsed;
        this.options = options;
        this.factory = options.buildJsonFactory();
        this.root = new Members(columns, declared, null);
    }

    /** False if it gave up, which leaves the values half filled. */
    boolean read(byte[] line, @Nullable Object[] values) throws IOException {
        var json = new JsonBytes(line);
        return root.fill(values, json) && json.peek() == JsonBytes.END;
    }

    private Step step(DataType type, SchemaHints hints, String column) {
        if (type instanceof StructType struct) {
            var members = new Members(struct, hints, column);
            return json -> {
                var values = new Object[struct.length()];
                return members.fill(values, json) ? new GenericInternalRow(values) : GIVE_UP;
            };
        } else if (type instanceof ArrayType array) {
            return elements(step(array.elementType(), hints.elements(), column));
        }
        Shortcut shortcut = shortcut(type);
        boolean numeric = type instanceof NumericType;
        boolean declared = hints.declareAll();
        JsonValues.Step parse = parsed.step(type, hints);
        return json -> {
            Token token = json.scalar();
            if (token == Token.OTHER) {
                return GIVE_UP;
            }
            Object value = shortcut.convert(token, json);
            if (value == null && numeric && token.isNumber()) {
                NumberLiteral number = NumberLiteral.of(json.token());
                value = number == null ? null : number.as(type, declared);
            }
            return value != null ? value : parse(parse, json, column);
        };
    }

    private Shortcut shortcut(DataType type) {
        if (type instanceof StringType) {
            return (token, json) -> token == Token.TEXT ? json.text() : null;
        } else if (type instanceof LongType) {
            return (token, json) -> token == Token.WHOLE ? json.unscaled : null;
        } else if (type instanceof IntegerType) {
            return (token, json) ->
                    token == Token.WHOLE && json.unscaled == (int) json.unscaled ? (int) json.unscaled : null;
        } else if (type instanceof BooleanType) {
            return (token, json) -> (token == Token.TRUE || token == Token.FALSE) ? token == Token.TRUE : null;
        } else if (type instanceof DoubleType) {
            // Both numbers are exact as doubles, so their quotient is rounded as a parser rounds. A long has no -0.
            return (token, json) -> (token == Token.WHOLE || token == Token.FRACTION)
                            && json.precision <= NumberLiteral.DOUBLE_DIGITS
                            && (json.unscaled != 0 || json.line[json.start] != '-')
                    ? json.unscaled / POWERS_OF_TEN[json.scale]
                    : null;
        } else if (type instanceof TimestampType && readsIsoTimestamps()) {
            var timestamps = new IsoTimestamps(options.zoneId());
            return (token, json) ->
                    token == Token.TEXT ? timestamps.micros(json.line, json.start + 1, json.at - 1) : null;
        }
        return (token, json) -> null;
    }

    private boolean readsIsoTimestamps() {
        return options.timestampFormatInRead().isEmpty()
                && !SQLConf.get().legacyTimeParserPolicy().equals(LegacyBehaviorPolicy.LEGACY());
    }

    /** Has Jackson read the last token alone. */
    private Object parse(JsonValues.Step step, JsonBytes json, String column) throws IOException {
        var record = new ParsedRecord(0, null, () -> "");
        record.enter(column);
        try (JsonParser parser = factory.createParser(json.token())) {
            parser.nextToken();
            Object value = step.read(parser, record);
            return value == null ? GIVE_UP : value;
        } catch (JsonProcessingException | ProblemException e) {
            // The parser meets it again, and knows its place.
            return GIVE_UP;
        }
    }

    private static Step elements(Step element) {
        return json -> {
            if (!json.take('[')) {
                return GIVE_UP;
            }
            var values = new ArrayList<@Nullable Object>();
            while (!json.take(']')) {
                Object value = values.isEmpty() || json.take(',') ? nullOr(element, json) : GIVE_UP;
                if (value == GIVE_UP) {
                    return GIVE_UP;
                }
                values.add(value);
            }
            return new GenericArrayData(values.toArray());
        };
    }

    private static @Nullable Object nullOr(Step step, JsonBytes json) throws IOException {
        if (json.peek() == 'n') {
            return json.scalar() == Token.NULL ? null : GIVE_UP;
        }
        return step.read(json);
    }

    private final class Members {
        private final ToIntFunction<String> positions;
        private final Step[] steps;

        /** The names of the last object in their order, with quotes, and their columns. The next is likely the same. */
        private final byte[][] lastNames;

        private final int[] lastPositions;

        /** @param column that which holds the struct, or null for the row */
        Members(StructType struct, SchemaHints hints, @Nullable String column) {
            positions = parsed.positions(struct);
            steps = Arrays.stream(struct.fields())
                    .map(field ->
                            step(field.dataType(), hints.inside(field.name()), column == null ? field.name() : column))
                    .toArray(Step[]::new);
            lastNames = new byte[steps.length][0];
            lastPositions = new int[steps.length];
        }

        boolean fill(@Nullable Object[] values, JsonBytes json) throws IOException {
            if (!json.take('{')) {
                return false;
            }
            for (int nth = 0; !json.take('}'); nth++) {
                int position = nth < steps.length && (nth == 0 || json.take(',')) ? position(nth, json) : -1;
                if (position < 0 || values[position] != null || !json.take(':')) {
                    return false;
                }
                values[position] = nullOr(steps[position], json);
                if (values[position] == GIVE_UP) {
                    return false;
                }
            }
            return true;
        }

        /** Reads the object's nth name, and gives its column or -1. */
        private int position(int nth, JsonBytes json) {
            if (json.scalar() != Token.TEXT) {
                return -1;
            }
            byte[] last = lastNames[nth];
            if (!Arrays.equals(json.line, json.start, json.at, last, 0, last.length)) {
                lastNames[nth] = Arrays.copyOfRange(json.line, json.start, json.at);
                lastPositions[nth] = positions.applyAsInt(json.text().toString());
            }
            return lastPositions[nth];
        }
    }
}
