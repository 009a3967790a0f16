package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.options.ReadOptions;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The records of a slice of CSV, without comments, blank lines and a spreadsheet's empty rows. */
final class CsvRows implements Closeable {
    static final int MAX_LINES_IN_RECORD = 10_000;

    /** @param defect why the record has no cells, if it could not be split */
    record Line(
            String text,
            List<@Nullable String> cells,
            @Nullable String defect,
            long number,
            Supplier<String> place) {}

    private final Lines lines;
    private final ReadOptions options;
    private final CsvDialect dialect;
    private final String comment;

    CsvRows(Lines lines, ReadOptions options, CsvDialect dialect) {
        this.lines = lines;
        this.options = options;
        this.dialect = dialect;
        this.comment = options.text("comment").orElse("");
    }

    @Nullable
    Line next() throws IOException {
        for (Lines.Line first; (first = lines.nextLine()) != null; ) {
            String text = first.text().get();
            if (text.isBlank() || (!comment.isEmpty() && text.startsWith(comment))) {
                continue;
            }
            Line line = record(text, first.ending());
            if (line.cells().size() < 2
                    || !dialect.isEmpty(line.cells().get(0))
                    || !line.text().replace(dialect.separator(), "").isBlank()) {
                return line;
            }
        }
        return null;
    }

    /** Reads on, without splitting cells, to the first line that ends inside a quoted cell. */
    boolean hasOpenLine() throws IOException {
        for (String text; (text = lines.next()) != null; ) {
            if (dialect.isOpen(withoutReturn(text))) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void close() throws IOException {
        lines.close();
    }

    private Line record(String first, String ending) throws IOException {
        long number = lines.number();
        Supplier<String> place = lines.place();
        String text = withoutReturn(first);
        if (dialect.isOpen(text)) {
            text = options.flag("multiLine", true) ? withoutReturn(joined(first, ending, place)) : text;
            if (!dialect.isInOrder(text) && !options.has("multiLine")) {
                // The lines that the quote has swallowed may be sound records.
                throw ReadErrors.of(
                        "In %s, a quoted cell is not closed.".formatted(place.get()),
                        "Correct the quote, or set multiLine to false to treat the line as malformed.");
            } else if (!dialect.isInOrder(text)) {
                return new Line(text, List.of(), "a quoted cell is not closed", number, place);
            }
        }
        Optional<String[]> cells = dialect.split(text);
        String defect =
                cells.isPresent() ? null : "the record breaks maxColumns, maxCharsPerColumn or unescapedQuoteHandling";
        return new Line(text, cells.map(Arrays::asList).orElse(List.of()), defect, number, place);
    }

    private String joined(String first, String firstEnding, Supplier<String> place) throws IOException {
        var text = new StringBuilder(first);
        long lastLine = lines.number() + MAX_LINES_IN_RECORD;
        long limit = options.maxRecordBytes();
        String ending = firstEnding;
        for (Lines.Line line; (line = lines.nextLine()) != null; ending = line.ending()) {
            String more = line.text().get();
            text.append(ending).append(more);
            if (text.length() > limit) {
                throw RecordLimit.exceeded("In " + place.get() + ", a record", limit);
            } else if (more.indexOf(dialect.quote()) >= 0 && !dialect.isOpen(withoutReturn(text.toString()))) {
                break;
            } else if (lines.number() > lastLine) {
                throw ReadErrors.of(
                        "The quoted cell that starts in %s is not closed within %d lines."
                                .formatted(place.get(), MAX_LINES_IN_RECORD),
                        "Correct the quote, or set the option quote to '' if the file does not quote its cells.");
            }
        }
        return text.toString();
    }

    /** A record may end in CRLF although lineSep is LF. */
    private static String withoutReturn(String text) {
        return text.endsWith("\r") ? text.substring(0, text.length() - 1) : text;
    }
}
