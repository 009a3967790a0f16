package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.internal.CsvRows.Line;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.report.ProblemException;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * A slice of CSV, opened below the header. What the options leave open is found at the start of the file, in the same way
 * for each of its slices.
 */
record CsvFile(CsvDialect dialect, CsvHeader header, CsvRows rows) implements Closeable {
    private static final int HEAD_LINES = 30;
    private static final int HEAD_BYTES = 1 << 20;
    private static final Pattern SEP_LINE = Pattern.compile("(?i)\"?sep=(.)\"?[,;\t| ]*\r?");

    static CsvFile open(FileSlice slice, ReadOptions options) throws IOException {
        var start = new Lines(slice.whole(), options);
        try {
            CsvDialect dialect = skipToTable(start, options);
            var rows = new CsvRows(start, options, dialect);
            CsvHeader header = CsvHeader.take(rows, options, dialect);
            if (slice.isFirst() && slice.isLast()) {
                return new CsvFile(dialect, header, rows);
            }
            start.close();
            var own = new Lines(slice, options);
            own.skipThrough(slice.isFirst() ? start.number() : 0);
            return new CsvFile(dialect, header, new CsvRows(own, options, dialect));
        } catch (IOException | RuntimeException e) {
            start.close();
            throw e;
        }
    }

    TextValues values(FileSlice slice, ReadOptions options) {
        ColumnConventions.Sample sample = (characters, values) -> {
            try (var csv = open(slice.whole(), options)) {
                long left = characters;
                for (Line line; left > 0 && (line = csv.rows().next()) != null; ) {
                    left -= line.text().length();
                    for (int i = 0; i < line.cells().size(); i++) {
                        values.accept(
                                header.name(i), Objects.toString(line.cells().get(i), ""));
                    }
                }
            }
        };
        return TextValues.forContent(options, new ColumnConventions(sample, dialect.separator()));
    }

    @Override
    public void close() throws IOException {
        rows.close();
    }

    private static CsvDialect skipToTable(Lines lines, ReadOptions options) throws IOException {
        List<Lines.Line> first = lines.peek(1, HEAD_BYTES);
        boolean skips = options.number("skipRows", 0) > 0;
        Matcher named =
                SEP_LINE.matcher(first.isEmpty() ? "" : first.get(0).text().get());
        Optional<String> given =
                options.text("sep").or(() -> named.matches() ? Optional.of(named.group(1)) : Optional.empty());
        lines.skipThrough(skips ? options.number("skipRows", 0) : named.matches() ? 1 : 0);

        String comment = options.text("comment").orElse("");
        List<String> texts = lines.peek(HEAD_LINES, HEAD_BYTES).stream()
                .map(line -> line.text().get())
                .filter(text -> !text.isBlank() && (comment.isEmpty() || !text.startsWith(comment)))
                .toList();
        var dialect = new CsvDialect(
                options, given.or(() -> CsvSeparator.detect(texts, options)).orElse(","), false);
        List<Line> head = head(lines, options, dialect);
        Optional<Line> below = options.hasHeader() && !options.has("skipRows")
                ? new CsvTitle(head, dialect, options).headerBelow()
                : Optional.empty();
        if (below.isPresent()) {
            lines.skipThrough(below.get().number() - 1);
        }
        Optional<Line> top = below.or(() -> head.stream().findFirst());
        if (given.isEmpty() && top.filter(line -> line.cells().size() == 1).isPresent()) {
            // The separator that was found further down is part of the text in the file's one column.
            return new CsvDialect(options, ",", false);
        }
        return options.hasHeader()
                        && top.filter(line -> isSpaced(line, dialect)).isPresent()
                ? new CsvDialect(options, dialect.separator(), true)
                : dialect;
    }

    private static List<Line> head(Lines lines, ReadOptions options, CsvDialect dialect) throws IOException {
        var rows = new CsvRows(lines.peeked(), options, dialect);
        var head = new ArrayList<Line>();
        try {
            for (Line line; (line = rows.next()) != null; ) {
                head.add(line);
            }
            return head;
        } catch (ProblemException cutOff) {
            // A quote may be closed further down. If it is not, reading says so.
            return head;
        }
    }

    /** Whether the header has a space after each separator, which then belongs to the separator in every row. */
    private static boolean isSpaced(Line header, CsvDialect dialect) {
        int count = StringUtils.countMatches(header.text(), dialect.separator());
        return count > 0 && count == StringUtils.countMatches(header.text(), dialect.separator() + " ");
    }
}
