package dev.millrace.runner.spark.formats;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.millrace.runner.spark.Scala;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.catalyst.json.JacksonParser;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/**
 * Reads JSON into columns. Spark's parser converts each simple value. The walk through objects and arrays is ours,
 * because Spark's drops what does not fit.
 */
final class JsonValues {
    /** Reads the value that the parser is at, which is not null, and leaves the parser at its last token. */
    interface Step {
        @Nullable
        Object read(JsonParser parser, Draft draft) throws IOException;
    }

    static final int DOUBLE_DIGITS = 15;

    private final JacksonParser spark;
    private final boolean caseSensitive;
    private final BiFunction<DataType, Step, Step> simple;
    private final Members root;

    JsonValues(StructType columns, JSONOptions json, boolean caseSensitive) {
        this(columns, json, caseSensitive, (type, step) -> step);
    }

    /** @param simple may replace the step that reads a simple value of some type */
    JsonValues(StructType columns, JSONOptions json, boolean caseSensitive, BiFunction<DataType, Step, Step> simple) {
        this.simple = simple;
        this.spark = new JacksonParser(new StructType(), json, false, Scala.seq(List.of()));
        this.caseSensitive = caseSensitive;
        this.root = new Members(columns);
    }

    /** Fills the draft from the object that the parser is at. */
    void read(JsonParser parser, Draft draft) throws IOException {
        root.fill(draft.values, parser, draft);
    }

    /** The position of each field, by name. */
    Map<String, Integer> positions(StructType struct) {
        Map<String, Integer> positions = caseSensitive ? new HashMap<>() : new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (int i = 0; i < struct.length(); i++) {
            positions.put(struct.fields()[i].name(), i);
        }
        return positions;
    }

    Step step(DataType type) {
        if (type instanceof StructType struct) {
            var members = new Members(struct);
            return at(JsonToken.START_OBJECT, type, (parser, draft) -> {
                var values = new Object[struct.length()];
                members.fill(values, parser, draft);
                return new GenericInternalRow(values);
            });
        } else if (type instanceof ArrayType array) {
            return at(JsonToken.START_ARRAY, type, elements(step(array.elementType())));
        } else if (type instanceof MapType map && map.keyType() instanceof StringType) {
            return at(JsonToken.START_OBJECT, type, entries(step(map.valueType())));
        } else if (type instanceof StringType) {
            return (parser, draft) -> UTF8String.fromString(
                    parser.currentToken().isScalarValue() ? parser.getText() : JsonTexts.copy(parser));
        } else if (type instanceof VariantType) {
            return (parser, draft) -> {
                String json = JsonTexts.copy(parser);
                return Variants.parse(json).map(Object.class::cast).orElseGet(() -> misfit(json, type, draft));
            };
        }
        return simple.apply(type, simple(type));
    }

    private Step simple(DataType type) {
        Function1<JsonParser, Object> convert = spark.makeConverter(type);
        return (parser, draft) -> {
            // A string that is not closed must fail as malformed JSON, and not below as a value that does not fit.
            parser.finishToken();
            try {
                if (parser.currentToken().isScalarValue() && !isChanged(parser, type)) {
                    return convert.apply(parser);
                }
            } catch (Exception e) {
                return misfit(JsonTexts.copy(parser), type, draft);
            }
            return misfit(JsonTexts.copy(parser), type, draft);
        };
    }

    /** Jackson takes 200 for the byte -56, and rounds a long whole number to the nearest double. */
    private static boolean isChanged(JsonParser parser, DataType type) throws IOException {
        return parser.currentToken() == JsonToken.VALUE_NUMBER_INT
                && ((type instanceof ByteType && parser.getIntValue() > Byte.MAX_VALUE)
                        || (type instanceof DoubleType
                                && parser.getTextLength() > DOUBLE_DIGITS
                                && !TextValues.isExactDouble(parser.getText())));
    }

    private static Step at(JsonToken start, DataType type, Step step) {
        return (parser, draft) ->
                parser.currentToken() == start ? step.read(parser, draft) : misfit(JsonTexts.copy(parser), type, draft);
    }

    private static Step elements(Step element) {
        return (parser, draft) -> {
            var values = new ArrayList<@Nullable Object>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                values.add(inside(values.size(), element, parser, draft));
            }
            return new GenericArrayData(values.toArray());
        };
    }

    private static Step entries(Step value) {
        return (parser, draft) -> {
            var entries = new LinkedHashMap<UTF8String, @Nullable Object>();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                UTF8String key = UTF8String.fromString(name);
                if (entries.get(key) == null) {
                    entries.put(key, inside(name, value, parser, draft));
                } else {
                    inside(name, JsonValues::repeated, parser, draft);
                }
            }
            return new ArrayBasedMapData(
                    new GenericArrayData(entries.keySet().toArray()),
                    new GenericArrayData(entries.values().toArray()));
        };
    }

    private static @Nullable Object inside(Object name, Step step, JsonParser parser, Draft draft) throws IOException {
        draft.enter(name);
        Object value = parser.currentToken() == JsonToken.VALUE_NULL ? null : step.read(parser, draft);
        draft.leave();
        return value;
    }

    private static @Nullable Object misfit(String json, DataType type, Draft draft) {
        draft.misfit(json, type);
        return null;
    }

    private static @Nullable Object unknown(JsonParser parser, Draft draft) throws IOException {
        draft.unknown(JsonTexts.copy(parser));
        return null;
    }

    private static @Nullable Object repeated(JsonParser parser, Draft draft) throws IOException {
        draft.lose("a field is given twice");
        return unknown(parser, draft);
    }

    private final class Members {
        private final Map<String, Integer> positions;
        private final List<Step> steps = new ArrayList<>();

        Members(StructType struct) {
            positions = positions(struct);
            for (StructField field : struct.fields()) {
                steps.add(step(field.dataType()));
            }
        }

        void fill(@Nullable Object[] values, JsonParser parser, Draft draft) throws IOException {
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                Integer position = positions.get(name);
                if (position != null && values[position] == null) {
                    values[position] = inside(name, steps.get(position), parser, draft);
                } else {
                    inside(name, position == null ? JsonValues::unknown : JsonValues::repeated, parser, draft);
                }
            }
        }
    }
}
