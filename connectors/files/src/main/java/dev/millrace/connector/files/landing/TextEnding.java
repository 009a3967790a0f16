package dev.millrace.connector.files.landing;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.google.common.primitives.Bytes;
import dev.millrace.connector.files.landing.FileEnding.State;
import dev.millrace.connector.files.options.DataFormat;
import dev.millrace.connector.files.options.ReadOptions;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.hadoop.conf.Configuration;

/** The {@link FileEnding} of a file of text, told from its first and last bytes where those can tell. */
final class TextEnding {
    private static final int WINDOW = 1 << 16;
    private static final long MAX_SCANNED_BYTES = 32 << 20;
    private static final Pattern JSON_DOCUMENT = Pattern.compile("\\s*+(?:\\[|\\{(?:[^\\r\\n]*[\\[{,])?\\h*[\\r\\n])");
    private static final Pattern XML_ROOT =
            Pattern.compile("(?s)(?:\\s|<!--.*?-->|<[?!](?!--)[^>]*>|]>)*+<([^\\s/>!?]+)[^>]*?(/?)>");
    private static final Pattern HALF_CHARACTER =
            Pattern.compile("(?:[\\xc2-\\xdf]|[\\xe0-\\xef][\\x80-\\xbf]?|[\\xf0-\\xf4][\\x80-\\xbf]{0,2})\\z");
    private static final JsonFactory LENIENT = lenient();

    private final LandedFile file;
    private final ReadOptions options;
    private final Configuration hadoop;
    private final boolean plain;
    private final List<String> lineBreaks;

    /** Bytes stand for themselves, unless a character takes at least two. So a position in the text is one in the file. */
    private Charset view = StandardCharsets.ISO_8859_1;

    private String head = "";
    private String tail = "";
    private boolean tailIsAll;
    private long length;

    TextEnding(LandedFile file, ReadOptions options, Configuration hadoop) {
        this.file = file;
        this.options = options;
        this.hadoop = hadoop;
        this.plain = Compression.of(file.path(), options) == Compression.NONE;
        this.lineBreaks = options.text("lineSep").map(List::of).orElse(List.of("\n", "\r"));
    }

    FileEnding classify() throws IOException {
        if (!plain && file.size() > MAX_SCANNED_BYTES) {
            return FileEnding.UNKNOWN;
        }
        load();
        if (options.format() == DataFormat.XML) {
            return ofXml();
        } else if (options.format() == DataFormat.JSON
                && options.flag("multiLine", JSON_DOCUMENT.matcher(head).lookingAt() && !options.has("lineSep"))) {
            return ofJsonDocument();
        } else if (options.flag("wholeText", false)) {
            return FileEnding.UNKNOWN;
        } else if (endsLine()) {
            return openCell().map(this::cutAt).orElse(FileEnding.WHOLE);
        }
        int lastLine = lineBreaks().stream()
                .mapToInt(mark -> tail.contains(mark) ? tail.lastIndexOf(mark) + mark.length() : 0)
                .max()
                .orElse(0);
        if (options.format() == DataFormat.JSON && (lastLine > 0 || tailIsAll)) {
            return isOpenJson(new StringReader(tail.substring(lastLine))) ? cutAt(lastLine) : FileEnding.WHOLE;
        } else if (options.format() == DataFormat.JSON && !tail.stripTrailing().endsWith("}")) {
            return FileEnding.CUT;
        }
        int cut = options.format() == DataFormat.CSV
                ? new CsvEnding(options, lineBreaks()).cutRecord(tail, tailIsAll)
                : -1;
        if (cut < 0 && !options.has("encoding") && HALF_CHARACTER.matcher(tail).find(Math.max(0, tail.length() - 3))) {
            cut = lastLine;
        }
        return cut < 0 ? new FileEnding(State.OPEN_LINE, 0) : cutAt(cut);
    }

    /** Whether this content ends with a line break, or goes on with one in the file that it has grown into. */
    boolean meetsLineBreakIn(LandedFile grown) throws IOException {
        load();
        if (endsLine()) {
            return true;
        }
        try (InputStream in = open(grown)) {
            IOUtils.skip(in, length - (plain ? in.skip(length) : 0));
            String next = new String(in.readNBytes(WINDOW), view);
            return next.isEmpty() || lineBreaks().stream().anyMatch(next::startsWith);
        }
    }

    private void load() throws IOException {
        try (InputStream in = open(file)) {
            byte[] first = in.readNBytes(WINDOW);
            view = viewOf(first);
            length = first.length;
            // A multiple of the window, so that no wide character is split.
            long ahead = plain ? (file.size() / WINDOW - 2) * WINDOW : 0;
            boolean jumps = ahead > 0;
            for (long skipped = 1; ahead > 0 && skipped > 0; ahead -= skipped) {
                skipped = in.skip(ahead);
                length += skipped;
            }
            byte[] before = new byte[0];
            byte[] last = first;
            for (byte[] next = in.readNBytes(WINDOW); next.length > 0; next = in.readNBytes(WINDOW)) {
                length += next.length;
                before = last;
                last = next;
            }
            byte[] end = jumps && length % WINDOW == 0 ? last : Bytes.concat(before, last);
            tailIsAll = end.length == length;
            head = withoutMark(new String(first, view));
            tail = tailIsAll ? withoutMark(new String(end, view)) : new String(end, view);
        }
    }

    private Charset viewOf(byte[] first) {
        String start = new String(first, 0, Math.min(2, first.length), StandardCharsets.ISO_8859_1);
        if (options.charset().name().startsWith("UTF-32")) {
            return options.charset();
        } else if (start.equals("\u00ff\u00fe")) {
            return StandardCharsets.UTF_16LE;
        } else if (start.equals("\u00fe\u00ff")) {
            return StandardCharsets.UTF_16BE;
        }
        return options.charset().name().startsWith("UTF-16") ? options.charset() : StandardCharsets.ISO_8859_1;
    }

    private static String withoutMark(String text) {
        return text.replaceFirst("^(?:\ufeff|\u00ef\u00bb\u00bf)", "");
    }

    private boolean isBytewise() {
        return view.equals(StandardCharsets.ISO_8859_1);
    }

    private List<String> lineBreaks() {
        return lineBreaks.stream()
                .map(mark -> isBytewise() ? new String(mark.getBytes(options.charset()), view) : mark)
                .toList();
    }

    /** Where the record starts whose quoted cell has not ended with the file. With multiLine false, a line is a record. */
    private Optional<Integer> openCell() {
        return options.format() == DataFormat.CSV
                        && options.flag("multiLine", true)
                        && tail.contains(options.text("quote").orElse("\""))
                ? Optional.of(new CsvEnding(options, lineBreaks()).cutRecord(tail, tailIsAll))
                        .filter(start -> start >= 0 && start < tail.length())
                : Optional.empty();
    }

    private boolean endsLine() {
        return tail.isEmpty() || lineBreaks().stream().anyMatch(tail::endsWith);
    }

    private FileEnding cutAt(int position) {
        return plain && isBytewise() && position > 0
                ? new FileEnding(State.CUT, length - tail.length() + position)
                : FileEnding.CUT;
    }

    private FileEnding ofXml() {
        Matcher root = XML_ROOT.matcher(head);
        if (!root.lookingAt()) {
            return tailIsAll && head.stripLeading().startsWith("<") ? FileEnding.CUT : FileEnding.UNKNOWN;
        }
        String end = root.group(2).isEmpty() ? "</" + Pattern.quote(root.group(1)) + "\\s*>" : ">\\s*\\z";
        return Pattern.compile(end).matcher(tail).find() ? FileEnding.WHOLE : FileEnding.CUT;
    }

    private FileEnding ofJsonDocument() throws IOException {
        if (file.size() > MAX_SCANNED_BYTES) {
            String closing = head.stripLeading().startsWith("[") ? "]" : "}";
            return tail.stripTrailing().endsWith(closing) ? FileEnding.UNKNOWN : FileEnding.CUT;
        }
        try (InputStream in = BOMInputStream.builder()
                .setInputStream(open(file))
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get()) {
            return isOpenJson(new InputStreamReader(in, view)) ? FileEnding.CUT : FileEnding.WHOLE;
        }
    }

    /** Whether the text is sound up to its end, which comes within an object or an array. */
    private static boolean isOpenJson(Reader text) throws IOException {
        var watched = new FilterReader(text) {
            boolean ended;

            @Override
            public int read(char[] into, int offset, int count) throws IOException {
                int read = in.read(into, offset, count);
                ended |= read < 0;
                return read;
            }
        };
        try (JsonParser parser = LENIENT.createParser(watched)) {
            try {
                while (parser.nextToken() != null) {
                    parser.skipChildren();
                }
                return false;
            } catch (JsonProcessingException e) {
                return watched.ended && !parser.getParsingContext().inRoot();
            }
        }
    }

    private InputStream open(LandedFile version) throws IOException {
        return FileBytes.content(version.path(), version.size(), options, hadoop);
    }

    private static JsonFactory lenient() {
        var builder = new JsonFactoryBuilder();
        for (JsonReadFeature feature : JsonReadFeature.values()) {
            builder.enable(feature);
        }
        return builder.build();
    }
}
