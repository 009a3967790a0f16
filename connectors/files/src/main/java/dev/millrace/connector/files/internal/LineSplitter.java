package dev.millrace.connector.files.internal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Cuts bytes into lines. Hadoop's reader does not tell how a line ended, and skips one that is too long without a word. */
final class LineSplitter {
    private static final int BUFFER = 64 << 10;

    private final InputStream in;
    private final byte @Nullable [] separator;
    private final long limit;
    private final Supplier<RuntimeException> tooLong;
    private byte[] buffer = new byte[BUFFER];
    private int start;
    private int filled;
    private boolean ended;
    private long consumed;
    private int endingLength;

    /** @param separator null for any of CR, LF and CRLF */
    LineSplitter(InputStream in, byte @Nullable [] separator, long limit, Supplier<RuntimeException> tooLong) {
        this.in = in;
        this.separator = separator;
        this.limit = limit;
        this.tooLong = tooLong;
    }

    /** The bytes that all lines so far have taken, with their endings. */
    long consumed() {
        return consumed;
    }

    /** What ended the last line, if no separator is given. */
    String ending() {
        return endingLength == 1 && buffer[start - 1] == '\n'
                ? "\n"
                : new String(buffer, start - endingLength, endingLength, StandardCharsets.US_ASCII);
    }

    /** Null at the end. */
    byte @Nullable [] next() throws IOException {
        int longestEnding = separator == null ? 2 : separator.length;
        for (int at = start; ; ) {
            at = find(at);
            if (at - start > limit) {
                throw tooLong.get();
            } else if (at + longestEnding > filled && !ended) {
                at -= fill();
            } else if (at == filled) {
                return at == start ? null : take(at, 0);
            } else if (separator == null) {
                return take(at, buffer[at] == '\r' && at + 1 < filled && buffer[at + 1] == '\n' ? 2 : 1);
            } else if (Arrays.equals(buffer, at, Math.min(filled, at + longestEnding), separator, 0, longestEnding)) {
                return take(at, longestEnding);
            } else {
                at++;
            }
        }
    }

    /** The first position that may start an ending, or else the end of what has been read. */
    private int find(int from) {
        byte[] bytes = buffer;
        byte one = separator == null ? (byte) '\n' : separator[0];
        byte other = separator == null ? (byte) '\r' : one;
        for (int at = from, end = filled; at < end; at++) {
            if (bytes[at] == one || bytes[at] == other) {
                return at;
            }
        }
        return filled;
    }

    private byte[] take(int end, int ending) {
        byte[] line = Arrays.copyOfRange(buffer, start, end);
        consumed += line.length + ending;
        start = end + ending;
        endingLength = ending;
        return line;
    }

    /** Reads on, and gives the distance by which the buffer's content has moved. */
    private int fill() throws IOException {
        int moved = start;
        if (moved > 0) {
            System.arraycopy(buffer, moved, buffer, 0, filled - moved);
            filled -= moved;
            start = 0;
        } else if (filled == buffer.length) {
            buffer = Arrays.copyOf(buffer, (int) Math.min(2L * filled, Math.max(limit, filled) + BUFFER));
        }
        int count = in.read(buffer, filled, buffer.length - filled);
        ended = count < 0;
        filled += Math.max(0, count);
        return moved;
    }
}
