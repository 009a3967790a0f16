package dev.millrace.connector.files.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Steps through the tokens of one line of UTF-8. To set up a parser costs as much as to parse a short line, so
 * {@link JsonOutlines} and {@link PlainJson} use this for the lines that raise no question, and leave the rest to Jackson.
 */
final class JsonBytes {
    enum Token {
        /** A string in valid UTF-8, with no escape or control character. */
        TEXT,
        /** A string with escapes, which have not been checked. */
        ESCAPED,
        /** A whole number that surely fits a long. */
        WHOLE,
        /** A number with a fraction and no exponent. */
        FRACTION,
        /** A number with an exponent. */
        SCIENTIFIC,
        TRUE,
        FALSE,
        NULL,
        /** Anything else, valid or not. */
        OTHER;

        boolean isNumber() {
            return this == WHOLE || this == FRACTION || this == SCIENTIFIC;
        }
    }

    static final int END = -1;

    private static final int LONG_DIGITS = 18;
    private static final int LONGEST_NUMBER = 100;
    private static final int LONGEST_TEXT = 10_000;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;

    final byte[] line;

    /** The token that was read last is from start up to at. */
    int start;

    int at;

    /** Of the last number, its digits read as a whole number, how many there are, and how many follow the point. */
    long unscaled;

    int precision;
    int scale;

    JsonBytes(byte[] line) {
        this.line = line;
    }

    /** The next byte that is not a space, or END. */
    int peek() {
        while (here() == ' ' || here() == '\t') {
            at++;
        }
        return here();
    }

    /** Passes over this punctuation, if it is next. */
    boolean take(char mark) {
        if (peek() != mark) {
            return false;
        }
        at++;
        return true;
    }

    /** Reads a name or a simple value. After OTHER the position means nothing. */
    Token scalar() {
        int first = peek();
        start = at;
        return switch (first) {
            case '"' -> string();
            case 't' -> word("true", Token.TRUE);
            case 'f' -> word("false", Token.FALSE);
            case 'n' -> word("null", Token.NULL);
            default -> number();
        };
    }

    /** What is between the quotes of the last string. It shares the line's bytes. */
    UTF8String text() {
        return UTF8String.fromBytes(line, start + 1, at - start - 2);
    }

    /** The last token as it was written. */
    String token() {
        return new String(line, start, at - start, StandardCharsets.UTF_8);
    }

    private Token string() {
        Token token = Token.TEXT;
        boolean ascii = true;
        for (int i = pastPlainWords(at + 1), end = Math.min(line.length, at + LONGEST_TEXT); i < end; i++) {
            byte next = line[i];
            if (next == '"') {
                at = i + 1;
                return ascii || text().isValid() ? token : Token.OTHER;
            } else if (next == '\\') {
                token = Token.ESCAPED;
                ascii &= ++i < end && line[i] >= 0;
            } else if (next < ' ') {
                if (next >= 0) {
                    return Token.OTHER;
                }
                ascii = false;
            }
        }
        return Token.OTHER;
    }

    /** Passes over ASCII that has no quote, backslash or control character, eight bytes at a time. */
    private int pastPlainWords(int from) {
        int i = from;
        for (; i <= line.length - Long.BYTES; i += Long.BYTES) {
            long word = (long) WORDS.get(line, i);
            // A byte's high bit is set if it was, or if the subtraction borrowed there. The first such byte is a true
            // find.
            long found = (word | (word - ' ' * ONES) | ((word ^ ('"' * ONES)) - ONES) | ((word ^ ('\\' * ONES)) - ONES))
                    & (ONES << 7);
            if (found != 0) {
                return i + Long.numberOfTrailingZeros(found) / Byte.SIZE;
            }
        }
        return i;
    }

    private Token word(String word, Token token) {
        for (int i = 0; i < word.length(); i++, at++) {
            if (here() != word.charAt(i)) {
                return Token.OTHER;
            }
        }
        return token;
    }

    private Token number() {
        boolean negative = here() == '-';
        at += negative ? 1 : 0;
        boolean zeroFirst = here() == '0';
        unscaled = 0;
        scale = 0;
        precision = digits();
        if (precision == 0 || (zeroFirst && precision > 1)) {
            return Token.OTHER;
        }
        Token token = precision <= LONG_DIGITS ? Token.WHOLE : Token.OTHER;
        if (here() == '.') {
            at++;
            scale = digits();
            precision += scale;
            if (scale == 0) {
                return Token.OTHER;
            }
            token = Token.FRACTION;
        }
        if (here() == 'e' || here() == 'E') {
            at++;
            at += here() == '+' || here() == '-' ? 1 : 0;
            token = digits() > 0 ? Token.SCIENTIFIC : Token.OTHER;
        }
        unscaled = negative ? -unscaled : unscaled;
        return at - start <= LONGEST_NUMBER ? token : Token.OTHER;
    }

    private int digits() {
        int i = at;
        long value = unscaled;
        for (; i < line.length && line[i] >= '0' && line[i] <= '9'; i++) {
            value = value * 10 + (line[i] - '0');
        }
        int count = i - at;
        unscaled = value;
        at = i;
        return count;
    }

    private int here() {
        return at < line.length ? line[at] & 0xff : END;
    }
}
