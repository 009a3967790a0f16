package dev.millrace.runner.push;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A hash of what a row says, however it is spelled: the order of fields, white space, escapes, the form of a number and a
 * column that is null or left out make no difference. Nor do the table's columns. It is stored, and so must not change.
 */
final class RowDigest {
    private static final long OBJECT = 1;
    private static final long ARRAY = 2;
    private static final long NUMBER = 3;
    private static final long WORD = 4;

    private record Name(String text, long digest) {}

    /** Most rows have the same fields. Threads may replace each other's entries, which costs only time. */
    private static final @Nullable Name[] RECENT_NAMES = new Name[256];

    private RowDigest() {}

    /**
     * Reads the object that the parser is at, to its end. The digests of several rows may be added up.
     *
     * @param nulls takes the name of each column that is null
     */
    static long of(JsonParser parser, Consumer<String> nulls) throws IOException {
        return object(parser, nulls);
    }

    private static long object(JsonParser parser, @Nullable Consumer<String> nulls) throws IOException {
        long fields = 0;
        for (String name; (name = parser.nextFieldName()) != null; ) {
            if (parser.nextToken() == JsonToken.VALUE_NULL && nulls != null) {
                nulls.accept(name);
            } else {
                fields += mix(name(name), value(parser));
            }
        }
        return mix(OBJECT, fields);
    }

    private static long value(JsonParser parser) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> object(parser, null);
            case START_ARRAY -> array(parser);
            case VALUE_STRING -> text(parser.getText());
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> mix(NUMBER, text(number(parser)));
            default -> mix(WORD, text(parser.getText()));
        };
    }

    private static long array(JsonParser parser) throws IOException {
        long elements = ARRAY;
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            elements = mix(elements, value(parser));
        }
        return elements;
    }

    private static long name(String text) {
        int slot = Math.floorMod(text.hashCode(), RECENT_NAMES.length);
        Name known = RECENT_NAMES[slot];
        if (known == null || !known.text().equals(text)) {
            known = new Name(text, text(text));
            RECENT_NAMES[slot] = known;
        }
        return known.digest();
    }

    private static String number(JsonParser parser) throws IOException {
        String written = parser.getText();
        if (isCanonical(written)) {
            return written;
        }
        try {
            return parser.getDecimalValue().stripTrailingZeros().toString();
        } catch (NumberFormatException | ArithmeticException e) {
            // Its exponent is beyond an int.
            return written;
        }
    }

    /** Whether BigDecimal would write it the same: it has no exponent, no zero to strip, and is not small enough to get one. */
    private static boolean isCanonical(String number) {
        return !number.endsWith("0") && !number.contains("0.000") && number.indexOf('e') < 0 && number.indexOf('E') < 0;
    }

    private static long text(String text) {
        return Hashing.farmHashFingerprint64()
                .hashBytes(text.getBytes(StandardCharsets.UTF_8))
                .asLong();
    }

    /** SplitMix64's finalizer, over a combination in which the order counts. */
    private static long mix(long first, long second) {
        long bits = first * 0x9e3779b97f4a7c15L + second;
        bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
        return bits ^ (bits >>> 31);
    }
}
