package dev.millrace.connector.files.internal;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.TypeMerger;
import dev.millrace.connector.files.schema.ValueKinds;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Finds the shape of a JSON value. Spark's inference would take any fraction for a DOUBLE, however many digits it has. */
final class JsonShapes {
    private static final ValueKinds TEXT = ValueKinds.of(ValueKinds.TEXT);

    private final TextValues values;
    private final TypeMerger shapes;
    private final boolean asStrings;
    private final boolean prefersDecimal;
    private final boolean infersTimestamps;

    JsonShapes(ReadOptions options, TextValues values) {
        this.values = values;
        this.shapes = options.shapes();
        this.asStrings = options.flag("primitivesAsString", false);
        this.prefersDecimal = options.flag("prefersDecimal", false);
        this.infersTimestamps = options.flag("inferTimestamp", false);
    }

    /** As in Spark, a whole number of JSON is at least a BIGINT. */
    static ValueKinds ofNumber(String text) {
        NumberLiteral number = NumberLiteral.of(text);
        if (number != null) {
            return number.kinds().and(ValueKinds.BEYOND_INT);
        }
        return isNotFinite(text) ? TextValues.NOT_FINITE : TEXT;
    }

    /** Whether the text of a number is one of the words for NaN and infinity. */
    static boolean isNotFinite(String number) {
        return Character.isLetter(number.charAt(number.length() - 1));
    }

    /** Whether a value's shape depends only on what {@link JsonOutlines} sees of it. */
    boolean goesByOutline() {
        return !prefersDecimal && !infersTimestamps;
    }

    /** Of the value that the parser is at. It leaves the parser at its end. */
    DataType of(JsonParser parser) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> object(parser);
            case START_ARRAY -> array(parser);
            case VALUE_STRING -> string(parser.getText());
            case VALUE_TRUE, VALUE_FALSE -> asStrings ? TEXT : ValueKinds.of(ValueKinds.BOOLEAN);
            case VALUE_NUMBER_INT -> asStrings ? TEXT : ofNumber(parser.getText());
            case VALUE_NUMBER_FLOAT -> asStrings ? TEXT : fraction(parser.getText());
            default -> DataTypes.NullType;
        };
    }

    private DataType object(JsonParser parser) throws IOException {
        var fields = new LinkedHashMap<String, DataType>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            fields.merge(name, of(parser), (first, repeated) -> shapes.merge(first, repeated, 0));
        }
        return new StructType(fields.entrySet().stream()
                .map(field -> DataTypes.createStructField(field.getKey(), field.getValue(), true))
                .toArray(StructField[]::new));
    }

    private DataType array(JsonParser parser) throws IOException {
        DataType elements = null;
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            DataType next = of(parser);
            elements = elements == null || elements instanceof NullType ? next : shapes.merge(elements, next, 0);
        }
        if (elements != null && TypeMerger.isEmpty(elements)) {
            // [null] has a length to keep, so unlike [] it needs a type.
            DataType blank = TypeMerger.withLeaves(elements, leaf -> ValueKinds.BLANK);
            elements = TypeMerger.isEmpty(blank) ? ValueKinds.BLANK : blank;
        }
        return DataTypes.createArrayType(elements == null ? DataTypes.NullType : elements);
    }

    private ValueKinds string(String text) {
        NumberLiteral number = prefersDecimal ? NumberLiteral.of(text) : null;
        if (text.isEmpty()) {
            return ValueKinds.BLANK;
        } else if (number != null && !number.code()) {
            return fraction(text);
        }
        return infersTimestamps ? values.timestampKinds(text) : TEXT;
    }

    private ValueKinds fraction(String text) {
        ValueKinds kinds = ofNumber(text);
        if (!prefersDecimal || kinds.hasAny(ValueKinds.BEYOND_DECIMAL | ValueKinds.TEXT)) {
            return kinds;
        }
        int decimalsAsWritten = Math.max(0, new BigDecimal(text).scale());
        return kinds.and(new ValueKinds(ValueKinds.FRACTION | ValueKinds.PREFERS_DECIMAL, 0, decimalsAsWritten));
    }
}
