package dev.millrace.runner.spark.formats;

import dev.millrace.report.ProblemException;
import dev.millrace.runner.files.options.ReadOptions;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.Scanner;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.hadoop.io.Text;
import org.apache.spark.sql.execution.datasources.HadoopFileLinesReader;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** The lines of a slice, without a byte order mark. Bytes that the encoding lacks are an error, never a "?". */
final class Lines implements Closeable {
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private final Slice slice;
    private final Charset charset;
    private final Closeable source;
    private final Supplier<@Nullable String> lines;
    private long number;

    Lines(Slice slice, ReadOptions options) {
        this.slice = slice;
        this.charset = options.charset();
        Optional<String> separator = options.text("lineSep");
        if (splitsOnBytes(charset)) {
            var reader = new HadoopFileLinesReader(
                    slice.file(),
                    Option.apply(separator.map(text -> text.getBytes(charset)).orElse(null)),
                    slice.hadoop());
            source = reader;
            lines = () -> reader.hasNext() ? decode(reader.next()) : null;
        } else {
            var scanner = new Scanner(reader(slice, charset))
                    .useDelimiter(separator.map(Pattern::quote).orElse("\r\n|[\r\n]"));
            source = scanner;
            lines = () -> scanner.hasNext() ? scanner.next() : end(scanner.ioException());
        }
    }

    /** Whether a line's end can be found without decoding what comes before it. */
    static boolean splitsOnBytes(Charset charset) {
        return charset.equals(StandardCharsets.UTF_8)
                || (charset.canEncode() && charset.newEncoder().maxBytesPerChar() == 1);
    }

    /** The whole file. Reading throws a {@link CharacterCodingException} at bytes that the encoding lacks. */
    static Reader reader(Slice slice, Charset charset) {
        return new InputStreamReader(slice.open(), charset.newDecoder());
    }

    static String withoutMark(String text) {
        return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    }

    static ProblemException wrongEncoding(Charset charset) {
        return Faults.of(
                "It is not %s text.".formatted(charset.name()),
                "Set the option encoding; Windows and spreadsheets often save windows-1252 or UTF-16. If it is not text, check the option format.");
    }

    @Nullable
    String next() {
        String line = lines.get();
        if (line == null || ++number > 1 || !slice.isFirst()) {
            return line;
        } else if (line.length() > 1 && line.charAt(1) == 0) {
            // UTF-16 without its mark is valid UTF-8, with a NUL after each letter.
            throw wrongEncoding(charset);
        }
        return withoutMark(line);
    }

    /** The place of the line that was read last. */
    Supplier<String> place() {
        long line = number;
        return () -> "line " + line
                + (slice.isFirst() ? "" : " after byte " + slice.file().start());
    }

    long number() {
        return number;
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    private String decode(Text line) {
        String text = new String(line.getBytes(), 0, line.getLength(), charset);
        try {
            // The strict decoder is slower, and has something to object to only where the quick one replaced bytes.
            return text.indexOf('\uFFFD') < 0
                    ? text
                    : charset.newDecoder()
                            .decode(ByteBuffer.wrap(line.getBytes(), 0, line.getLength()))
                            .toString();
        } catch (CharacterCodingException e) {
            throw wrongEncoding(charset);
        }
    }

    private @Nullable String end(@Nullable IOException failure) {
        if (failure != null) {
            throw failure instanceof CharacterCodingException
                    ? wrongEncoding(charset)
                    : new UncheckedIOException(failure);
        }
        return null;
    }
}
