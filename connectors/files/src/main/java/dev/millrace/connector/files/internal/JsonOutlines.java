package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.internal.JsonBytes.Token;
import dev.millrace.connector.files.schema.ValueKinds;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Spares schema inference the lines that can tell it nothing new. A line's outline is its names and punctuation, with each value
 * replaced by its kind: {@code {"id":7,"tags":["a"]}} becomes {@code {"id":1,"tags":[s]}}. Lines with one outline have
 * the same columns, and are all well-formed or all malformed. Only a number with more digits than any before it in its
 * place can still change a type.
 */
final class JsonOutlines {
    private static final int MOST_BYTES = 1 << 20;

    /** For each outline, what its numbers have been so far. */
    private final Map<ByteBuffer, ValueKinds[]> seen = new HashMap<>();

    private final List<ValueKinds> numbers = new ArrayList<>();
    private int seenBytes;
    private byte[] outline = new byte[0];
    private int length;
    private byte[] last = new byte[0];
    private ValueKinds @Nullable [] lastNumbers;

    /** Whether earlier calls had lines with this outline, and numbers as long. */
    boolean repeats(byte[] line) {
        if (!trace(new JsonBytes(line))) {
            return false;
        } else if (lastNumbers == null || !Arrays.equals(outline, 0, length, last, 0, last.length)) {
            last = Arrays.copyOf(outline, length);
            lastNumbers = seen.get(ByteBuffer.wrap(last));
        }
        if (lastNumbers == null) {
            lastNumbers = numbers.toArray(ValueKinds[]::new);
            if (seenBytes < MOST_BYTES) {
                seen.put(ByteBuffer.wrap(last), lastNumbers);
                seenBytes += length;
            }
            return false;
        }
        boolean covered = true;
        for (int i = 0; i < lastNumbers.length; i++) {
            if (!lastNumbers[i].covers(numbers.get(i))) {
                lastNumbers[i] = lastNumbers[i].and(numbers.get(i));
                covered = false;
            }
        }
        return covered;
    }

    /** False if only a parser can read the line. */
    private boolean trace(JsonBytes json) {
        if (outline.length < json.line.length) {
            outline = new byte[2 * json.line.length];
        }
        length = 0;
        numbers.clear();
        for (int next; (next = json.peek()) != JsonBytes.END; ) {
            if (next == '{' || next == '[' || next == ':' || endsValue(next)) {
                outline[length++] = json.line[json.at++];
                continue;
            }
            Token token = json.scalar();
            int size = json.at - json.start;
            if (token.isNumber()) {
                numbers.add(kinds(token, json));
            }
            if (token == Token.OTHER || token == Token.ESCAPED) {
                return false;
            } else if (endsValue(json.peek())) {
                outline[length++] = (byte) kind(token, size);
            } else if (token == Token.TEXT && json.peek() == ':') {
                System.arraycopy(json.line, json.start, outline, length, size);
                length += size;
            } else {
                return false;
            }
        }
        return true;
    }

    /** What {@link JsonShapes#ofNumber} gives, for most numbers without a look at their text. */
    private static ValueKinds kinds(Token token, JsonBytes json) {
        if (token == Token.SCIENTIFIC || json.precision > NumberLiteral.DOUBLE_DIGITS) {
            return JsonShapes.ofNumber(json.token());
        }
        int scale = json.scale;
        for (long digits = json.unscaled; scale > 0 && digits % 10 == 0; digits /= 10) {
            scale--;
        }
        int kinds = ValueKinds.NUMBER | ValueKinds.BEYOND_INT | (token == Token.WHOLE ? 0 : ValueKinds.FRACTION);
        return new ValueKinds(kinds, json.precision - json.scale, scale);
    }

    private static boolean endsValue(int mark) {
        return mark == ',' || mark == '}' || mark == ']';
    }

    private static char kind(Token token, int size) {
        return switch (token) {
            // An empty string gives way to any other value.
            case TEXT -> size == 2 ? 'e' : 's';
            case WHOLE -> '1';
            case FRACTION, SCIENTIFIC -> '.';
            case TRUE, FALSE -> 'b';
            case NULL -> 'n';
            case ESCAPED, OTHER -> throw new IllegalArgumentException(token + " has no kind.");
        };
    }
}
