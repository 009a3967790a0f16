package dev.millrace.connector.files.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.millrace.connector.files.options.FileRead.Spelling;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.SchemaHints;
import dev.millrace.connector.files.schema.TypeMerger;
import dev.millrace.connector.files.schema.ValueKinds;
import dev.millrace.engine.spark.Scala;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On random lines, some of them damaged, the shortcuts must agree with the parser whenever they answer. */
class JsonShortcutsTest {
    private static final int LINES = 40_000;
    private static final StructType COLUMNS = StructType.fromDDL(
            "s STRING, l BIGINT, i INT, d DOUBLE, b BOOLEAN, t TIMESTAMP, m DECIMAL(9, 2), o STRUCT<l: BIGINT, s: STRING>, a ARRAY<DOUBLE>");
    private static final List<String> NAMES = List.of("s", "l", "i", "d", "b", "t", "m", "o", "a", "L", "x", "\\u0073");
    private static final List<String> ODD_VALUES = List.of("""
            null true 0 -0 -0.0 007 1. .5 +1 - 1e3 1E-400 1e 2147483648 -2147483648 9007199254740993 999999999999999999
            9223372036854775807 9223372036854775808 0.10000000000000000001 NaN "NaN" "" "1" 'q' "é€😀" "a\\"b" "\\u00e9"
            "\\q" "\\é" "2026-02-30" {} [] [1,] [,1] [null,1] [[1]] {"l":1,} {1:2} {true:1} nul truer""".split("\\s+"));
    private static final byte[] DAMAGE = "{}[]:,\"\\ \t\0/-.e0né".getBytes(UTF_8);

    private final Random random = new Random(11);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLineReadFromItsBytesHasTheParsersValues(boolean lax) throws IOException {
        JSONOptions options = options(lax);
        JsonFactory factory = options.buildJsonFactory();
        SchemaHints declared = lax ? SchemaHints.ALL : SchemaHints.parse("");
        var parsed = new JsonValues(
                COLUMNS,
                declared,
                options,
                TextValues.withoutOptions(options.zoneId().getId()),
                !lax);
        var plain = new PlainJson(COLUMNS, declared, parsed, options);
        int answered = 0;
        for (int i = 0; i < LINES; i++) {
            byte[] line = line(6);
            var values = new Object[COLUMNS.length()];
            if (plain.read(line, values)) {
                answered++;
                String text = decode(line);
                var record = new ParsedRecord(COLUMNS.length(), text, () -> "");
                try (JsonParser parser = factory.createParser(text)) {
                    assertThat(parser.nextToken()).as(text).isEqualTo(JsonToken.START_OBJECT);
                    parsed.read(parser, record);
                    assertThat(parser.nextToken()).as(text).isNull();
                }
                assertThat(record.hasLeftovers()).as(text).isFalse();
                assertThat(values).as(text).isEqualTo(record.values);
                // Spark's rows and arrays take -0.0 for 0.0.
                assertThat(Arrays.toString(values)).as(text).isEqualTo(Arrays.toString(record.values));
            }
        }
        assertThat(answered).isBetween(LINES / 5, LINES * 4 / 5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLineThatRepeatsAnOutlineChangesNoType(boolean lax) throws IOException {
        JSONOptions options = options(lax);
        JsonFactory factory = options.buildJsonFactory();
        var read = new ReadOptions(Map.of("format", "json"), Spelling.READ_FILES, false, true);
        var inference = new JsonShapes(read, TextValues.withoutOptions("UTC"));
        var outlines = new JsonOutlines();
        // By the shape with its numbers left out, all that such lines have shown.
        var shapes = new HashMap<String, DataType>();
        int answered = 0;
        for (int i = 0; i < LINES; i++) {
            byte[] line = line(3);
            DataType shape = shape(line, factory, inference);
            String outline = TypeMerger.withLeaves(shape, leaf -> isNumber(leaf) ? DataTypes.LongType : leaf)
                    .toString();
            DataType before = shapes.get(outline);
            DataType after = shapes.merge(outline, shape, JsonShortcutsTest::both);
            if (outlines.repeats(line)) {
                answered++;
                assertThat(after).as(decode(line)).isEqualTo(before);
            }
        }
        assertThat(answered).isGreaterThan(LINES / 5);
    }

    private static boolean isNumber(DataType leaf) {
        return leaf instanceof ValueKinds kinds && kinds.hasAny(ValueKinds.NUMBER);
    }

    /** Of two shapes that differ only in their numbers. */
    private static DataType both(DataType first, DataType second) {
        var others = new ArrayDeque<DataType>();
        TypeMerger.withLeaves(second, leaf -> {
            others.add(leaf);
            return leaf;
        });
        return TypeMerger.withLeaves(first, leaf -> {
            DataType other = others.remove();
            return leaf instanceof ValueKinds kinds ? kinds.and((ValueKinds) other) : leaf;
        });
    }

    private static DataType shape(byte[] line, JsonFactory factory, JsonShapes inference) throws IOException {
        var values = new StructType();
        try (JsonParser parser = factory.createParser(decode(line))) {
            while (parser.nextToken() != null) {
                values = values.add("value" + values.length(), inference.of(parser));
            }
            return values;
        } catch (JsonProcessingException | CharacterCodingException e) {
            return DataTypes.BinaryType;
        }
    }

    private static String decode(byte[] line) throws CharacterCodingException {
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(line)).toString();
    }

    private static JSONOptions options(boolean lax) {
        Map<String, String> flags = Stream.of(
                        "allowComments",
                        "allowUnquotedFieldNames",
                        "allowSingleQuotes",
                        "allowNonNumericNumbers",
                        "allowNumericLeadingZeros",
                        "allowUnquotedControlChars",
                        "allowBackslashEscapingAnyCharacter")
                .collect(Collectors.toMap(flag -> flag, flag -> String.valueOf(lax)));
        return new JSONOptions(Scala.scalaMap(flags), lax ? "Europe/Berlin" : "-03:30", "_corrupt_record");
    }

    private byte[] line(int mostFields) {
        byte[] line = object(NAMES, mostFields).getBytes(UTF_8);
        int place = random.nextInt(line.length);
        switch (random.nextInt(12)) {
            case 0 -> line[place] = DAMAGE[random.nextInt(DAMAGE.length)];
            case 1 -> line = Arrays.copyOf(line, place);
            case 2 -> line = (new String(line, UTF_8) + pick(ODD_VALUES)).getBytes(UTF_8);
            default -> {}
        }
        return line;
    }

    private String object(List<String> names, int mostFields) {
        return Stream.generate(() -> pick(names))
                .limit(random.nextInt(mostFields))
                .map(name -> "\"" + name + pick(List.of("\":", "\": ", "\"\t:")) + value(name))
                .collect(Collectors.joining(pick(List.of(",", " , ")), "{", "}"));
    }

    private String value(String name) {
        return switch (random.nextInt(5) == 0 ? "" : name) {
            case "s" -> "\"" + Long.toString(random.nextLong(), 36) + "\"";
            case "l", "L", "i" -> String.valueOf(random.nextLong() >> random.nextInt(64));
            case "d", "m" ->
                (random.nextInt() >> random.nextInt(32)) + "." + (random.nextLong(1L << 40) >> random.nextInt(40));
            case "b" -> String.valueOf(random.nextBoolean());
            case "t" -> timestamp();
            case "o" -> object(List.of("l", "s"), 3);
            case "a" -> "[" + value("d") + "," + value("l") + "]";
            default -> pick(ODD_VALUES);
        };
    }

    /** Each part is now and then out of its range. */
    private String timestamp() {
        return "\"%04d-%02d-%02d%s%02d:%02d:%02d%s%s\""
                .formatted(
                        random.nextInt(3000),
                        random.nextInt(14),
                        random.nextBoolean() ? random.nextInt(28, 33) : random.nextInt(28),
                        pick(List.of("T", " ")),
                        random.nextInt(25),
                        random.nextInt(61),
                        random.nextInt(61),
                        ".0123456789".substring(0, random.nextBoolean() ? 0 : random.nextInt(11)),
                        pick(List.of("Z", "Z", "", "+01:00")));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
