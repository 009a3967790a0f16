package dev.millrace.runner.spark.formats;

import dev.millrace.runner.files.options.ReadOptions;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The records of a slice of CSV, without skipped rows, comments, blank lines and a spreadsheet's empty rows. */
final class CsvRows implements Closeable {
    static final int MAX_LINES_IN_RECORD = 10_000;

    /** @param flaw why the record has no cells, if it could not be split */
    record Line(
            String text,
            List<@Nullable String> cells,
            @Nullable String flaw,
            long number,
            Supplier<String> place) {}

    private final Lines lines;
    private final ReadOptions options;
    private final CsvDialect dialect;
    private final int skipped;
    private final String comment;
    private final Deque<Line> ahead = new ArrayDeque<>();

    CsvRows(Slice slice, ReadOptions options, CsvDialect dialect) {
        this.lines = new Lines(slice, options);
        this.options = options;
        this.dialect = dialect;
        this.skipped = slice.isFirst() ? options.number("skipRows", 0) : 0;
        this.comment = options.text("comment").orElse("");
    }

    @Nullable
    Line next() {
        return ahead.isEmpty() ? read() : ahead.poll();
    }

    /** Up to this many of the coming records, which {@link #next} will still give. */
    List<Line> peek(int count) {
        for (Line line; ahead.size() < count && (line = read()) != null; ) {
            ahead.add(line);
        }
        return List.copyOf(ahead);
    }

    @Override
    public void close() throws IOException {
        lines.close();
    }

    private @Nullable Line read() {
        for (String text = lines.next(); text != null; text = lines.next()) {
            if (lines.number() <= skipped || text.isBlank() || (!comment.isEmpty() && text.startsWith(comment))) {
                continue;
            }
            Line line = record(text.endsWith("\r") ? text.substring(0, text.length() - 1) : text);
            if (line.cells().size() < 2
                    || !dialect.isEmpty(line.cells().get(0))
                    || !line.text().replace(dialect.separator(), "").isBlank()) {
                return line;
            }
        }
        return null;
    }

    private Line record(String first) {
        long number = lines.number();
        Supplier<String> place = lines.place();
        String text = first;
        if (dialect.isOpen(first)) {
            if (!options.has("multiLine")) {
                throw Faults.of(
                        "In %s, a quoted cell is not closed.".formatted(place.get()),
                        "If cells hold line breaks, set multiLine to true. If the quote is a mistake, correct it, or set multiLine to false to treat the line as malformed.");
            }
            text = options.flag("multiLine", false) ? joined(first, place) : first;
            if (!dialect.isInOrder(text)) {
                return new Line(text, List.of(), "a quoted cell is not closed", number, place);
            }
        }
        Optional<String[]> cells = dialect.split(text);
        String flaw =
                cells.isPresent() ? null : "the record breaks maxColumns, maxCharsPerColumn or unescapedQuoteHandling";
        return new Line(text, cells.map(Arrays::asList).orElse(List.of()), flaw, number, place);
    }

    private String joined(String first, Supplier<String> place) {
        var text = new StringBuilder(first);
        long limit = lines.number() + MAX_LINES_IN_RECORD;
        for (String line = lines.next(); line != null; line = lines.next()) {
            text.append(options.text("lineSep").orElse("\n")).append(line);
            if (line.indexOf(dialect.quote()) >= 0 && !dialect.isOpen(text.toString())) {
                break;
            } else if (lines.number() > limit) {
                throw Faults.of(
                        "The quoted cell that starts in %s is not closed within %d lines."
                                .formatted(place.get(), MAX_LINES_IN_RECORD),
                        "Correct the quote, or set the option quote to '' if the file does not quote its cells.");
            }
        }
        return text.toString();
    }
}
