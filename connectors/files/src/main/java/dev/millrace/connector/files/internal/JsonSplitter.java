package dev.millrace.connector.files.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.millrace.connector.files.internal.Lines.Line;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.protocol.Json;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.Closeable;
import java.io.IOException;
import java.io.PushbackReader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Cuts a slice of JSON into pieces that are parsed one by one: its lines, or the records of a file that is laid out freely. */
final class JsonSplitter implements Closeable {
    record Piece(Line line, Supplier<String> place) {
        String text() {
            return line.text().get();
        }
    }

    private final FileSlice slice;
    private final ReadOptions options;
    private final JsonFactory factory;
    private @Nullable Lines lines;
    private @Nullable JsonParser document;
    private @Nullable RecordLimit limit;
    private boolean layoutKnown;

    JsonSplitter(FileSlice slice, ReadOptions options, JsonFactory factory) {
        this.slice = slice;
        this.options = options;
        this.factory = factory;
        this.lines = options.flag("multiLine", false) ? null : new Lines(slice, options);
        // Only a file of lines is ever split.
        this.layoutKnown = options.has("multiLine") || options.has("lineSep") || !slice.isFirst() || !slice.isLast();
    }

    /** The value at the parser, as compact JSON with its numbers spelled as they were. It leaves the parser at its end. */
    static String copy(JsonParser parser) throws IOException {
        var text = new StringWriter();
        try (JsonGenerator out = Json.MAPPER.getFactory().createGenerator(text)) {
            int depth = 0;
            do {
                JsonToken token = parser.currentToken();
                depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
                if (token.isNumeric()) {
                    out.writeNumber(parser.getText());
                } else {
                    out.copyCurrentEvent(parser);
                }
            } while (depth > 0 && parser.nextToken() != null);
        }
        return text.toString();
    }

    /** Whether compact JSON is an empty string, or holds nothing but nulls and empty objects and arrays. */
    static boolean isEmpty(String json) {
        try (JsonParser parser = Json.MAPPER.getFactory().createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if ((token.isScalarValue() && token != JsonToken.VALUE_NULL)
                        || (token == JsonToken.START_ARRAY && parser.nextToken() != JsonToken.END_ARRAY)) {
                    return json.equals("\"\"");
                }
            }
            return true;
        } catch (IOException lax) {
            return false;
        }
    }

    @Nullable
    Piece next() throws IOException {
        if (lines == null) {
            return nextRecord();
        } else if (layoutKnown) {
            return nextLine(lines);
        }
        layoutKnown = true;
        try {
            Piece first = nextLine(lines);
            if (first == null || isWhole(first) || !goesOnAfter(first, lines.number())) {
                return first;
            }
        } catch (ProblemException e) {
            // A line that is too long may be an array of small records.
            if (e.problem().reason() != Reason.LimitExceeded) {
                throw e;
            }
        }
        lines.close();
        lines = null;
        return nextRecord();
    }

    /** Whether the file is read line by line, once it has given a piece. */
    boolean isByLine() {
        return lines != null;
    }

    private static @Nullable Piece nextLine(Lines lines) throws IOException {
        for (Line line; (line = lines.nextLine()) != null; ) {
            byte[] bytes = line.utf8();
            if ((bytes != null && bytes.length > 0 && bytes[0] == '{')
                    || !line.text().get().isBlank()) {
                return new Piece(line, lines.place());
            }
        }
        return null;
    }

    private boolean isWhole(Piece piece) throws IOException {
        try (JsonParser parser = factory.createParser(piece.text())) {
            boolean any = false;
            for (; parser.nextToken() != null; parser.skipChildren()) {
                any = true;
            }
            return any;
        } catch (JsonProcessingException e) {
            return false;
        }
    }

    /** Tells a first record that goes on in later lines from a first line that is malformed. */
    private boolean goesOnAfter(Piece first, long line) throws IOException {
        if (Set.of("[", "{").contains(first.text().strip())) {
            return true;
        }
        try (JsonParser whole = open()) {
            boolean array = whole.nextToken() == JsonToken.START_ARRAY;
            boolean record = (array ? whole.nextToken() : whole.currentToken()) == JsonToken.START_OBJECT;
            // In a file of lines, a comment may come before the first.
            long start = Math.max(line, whole.currentTokenLocation().getLineNr());
            whole.skipChildren();
            return record && (array || whole.currentLocation().getLineNr() > start);
        } catch (JsonProcessingException | CharacterCodingException e) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        Closeable source = lines == null ? document : lines;
        if (source != null) {
            source.close();
        }
    }

    private @Nullable Piece nextRecord() throws IOException {
        try {
            if (document == null) {
                document = open();
            }
            for (JsonToken token = document.nextToken(); token != null; token = document.nextToken()) {
                boolean outerArray = token == JsonToken.END_ARRAY
                        || (token == JsonToken.START_ARRAY
                                && document.getParsingContext().getParent().inRoot()
                                && !options.has("singleVariantColumn"));
                if (!outerArray) {
                    Objects.requireNonNull(limit).startRecord();
                    int line = document.currentTokenLocation().getLineNr();
                    return new Piece(Line.of(copy(document)), () -> "line " + line);
                }
            }
            return null;
        } catch (CharacterCodingException e) {
            throw Lines.wrongEncoding(options.charset());
        }
    }

    private JsonParser open() throws IOException {
        limit = new RecordLimit(slice.open(), options.maxRecordBytes());
        var reader = new PushbackReader(Lines.reader(limit, options.charset()));
        try {
            int first = reader.read();
            if (first >= 0 && first != '\uFEFF') {
                reader.unread(first);
            }
            return factory.createParser(reader);
        } catch (IOException e) {
            reader.close();
            throw e;
        }
    }
}
