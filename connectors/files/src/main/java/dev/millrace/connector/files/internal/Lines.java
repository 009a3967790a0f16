package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.report.ProblemException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The lines that start within a slice, without a byte order mark. Bytes that the encoding lacks are an error, never a "?".
 */
final class Lines implements Closeable {
    /** A line that is decoded when it is asked for, with its bytes if they are meant to be UTF-8. */
    @SuppressWarnings("ArrayRecordComponent") // Lines are never compared.
    record Line(Supplier<String> text, byte @Nullable [] utf8, String ending) {
        static Line of(String text) {
            return new Line(() -> text, null, "");
        }
    }

    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private final FileSlice slice;
    private final ReadOptions options;
    private final Charset charset;
    private final @Nullable String separator;
    private final Deque<Line> ahead = new ArrayDeque<>();
    private @Nullable InputStream in;
    private @Nullable LineSplitter splitter;

    /** A line belongs to the slice if fewer bytes than this have been consumed before it. */
    private long end = Long.MAX_VALUE;

    private long number;

    Lines(FileSlice slice, ReadOptions options) {
        this.slice = slice;
        this.options = options;
        this.charset = splitsOnBytes(options.charset()) ? options.charset() : StandardCharsets.UTF_8;
        this.separator = options.text("lineSep").orElse(null);
    }

    /** Whether a line's end can be found without knowing what comes before it. */
    static boolean splits(ReadOptions options) {
        String separator = options.text("lineSep").orElse("\n");
        return splitsOnBytes(options.charset()) && separator.chars().distinct().count() == separator.length();
    }

    private static boolean splitsOnBytes(Charset charset) {
        return charset.equals(StandardCharsets.UTF_8)
                || (charset.canEncode() && charset.newEncoder().maxBytesPerChar() == 1);
    }

    /** Reading throws a {@link CharacterCodingException} at bytes that the encoding lacks. */
    static Reader reader(InputStream in, Charset charset) {
        return new InputStreamReader(in, charset.newDecoder());
    }

    static String withoutMark(String text) {
        return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    }

    static ProblemException wrongEncoding(Charset charset) {
        return ReadErrors.of(
                "It is not %s text.".formatted(charset.name()),
                "Set the option encoding; Windows and spreadsheets often save windows-1252 or UTF-16. If it is not text, check the option format.");
    }

    @Nullable
    String next() throws IOException {
        Line line = nextLine();
        return line == null ? null : line.text().get();
    }

    @Nullable
    Line nextLine() throws IOException {
        Line line = ahead.isEmpty() ? read() : ahead.poll();
        number += line == null ? 0 : 1;
        return line;
    }

    /** Passes over the lines up to the one with this number, and that one. */
    void skipThrough(long last) throws IOException {
        for (boolean more = true; more && number < last; ) {
            more = nextLine() != null;
        }
    }

    /** The coming lines, up to a count or the one that reaches a size. {@link #nextLine} will still give them. */
    List<Line> peek(int count, int bytes) throws IOException {
        long from = open().consumed();
        for (Line line; ahead.size() < count && open().consumed() - from < bytes && (line = read()) != null; ) {
            ahead.add(line);
        }
        return List.copyOf(ahead);
    }

    /** A copy that ends with the lines that have been peeked at, and needs no closing. */
    Lines peeked() {
        var copy = new Lines(slice, options);
        copy.ahead.addAll(ahead);
        copy.splitter = splitter;
        copy.end = 0;
        copy.number = number;
        return copy;
    }

    /** The place of the line that was read last. */
    Supplier<String> place() {
        long line = number;
        return () -> place(line);
    }

    long number() {
        return number;
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(in);
    }

    private String place(long line) {
        return "line " + line
                + (slice.isFirst() ? "" : " after byte " + slice.file().start());
    }

    private @Nullable Line read() throws IOException {
        try {
            LineSplitter source = open();
            boolean first = slice.isFirst() && source.consumed() == 0;
            byte[] bytes = source.consumed() < end ? source.next() : null;
            if (bytes == null) {
                return null;
            }
            String ending = separator == null ? source.ending() : separator;
            if (!first) {
                return new Line(() -> decode(bytes), charset.equals(StandardCharsets.UTF_8) ? bytes : null, ending);
            }
            String text = decode(bytes);
            if (text.length() > 1 && text.charAt(1) == 0) {
                // UTF-16 without its mark is valid UTF-8, with a NUL after each letter.
                throw wrongEncoding(options.charset());
            }
            return new Line(() -> withoutMark(text), null, ending);
        } catch (CharacterCodingException e) {
            throw wrongEncoding(options.charset());
        }
    }

    private LineSplitter open() throws IOException {
        if (splitter != null) {
            return splitter;
        }
        in = slice.open();
        if (!charset.equals(options.charset())) {
            in = ReaderInputStream.builder()
                    .setReader(reader(in, options.charset()))
                    .setCharset(charset)
                    .get();
        }
        byte[] ending = separator == null ? null : separator.getBytes(charset);
        long limit = options.maxRecordBytes();
        splitter = new LineSplitter(
                in,
                ending,
                limit,
                () -> RecordLimit.exceeded("In " + place(number + ahead.size() + 1) + ", a record", limit));
        // Starting an ending's length early finds a line that starts just where the slice does.
        long from = Math.max(0, slice.file().start() - (ending == null ? 1 : ending.length));
        end = slice.isLast() ? end : slice.file().start() + slice.file().length() - from;
        if (!slice.isFirst()) {
            in.skipNBytes(from);
            splitter.next();
        }
        return splitter;
    }

    private String decode(byte[] line) {
        String text = new String(line, charset);
        try {
            // The strict decoder is slower, and has something to object to only where the quick one replaced bytes.
            return text.indexOf('\uFFFD') < 0
                    ? text
                    : charset.newDecoder().decode(ByteBuffer.wrap(line)).toString();
        } catch (CharacterCodingException e) {
            throw wrongEncoding(charset);
        }
    }
}
