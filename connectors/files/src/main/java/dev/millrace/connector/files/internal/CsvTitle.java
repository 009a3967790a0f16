package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.internal.CsvRows.Line;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.TypeMerger;
import dev.millrace.report.ProblemException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.StructType;

/**
 * Finds the header below a title. To pass over a row of data would lose it, so being narrower than what follows is not
 * enough to make a row a title.
 *
 * @param head the first records of the file
 */
record CsvTitle(List<Line> head, CsvDialect dialect, ReadOptions options) {
    /** Three words in a row. */
    private static final Pattern PHRASE = Pattern.compile("\\w \\w+ \\w", Pattern.UNICODE_CHARACTER_CLASS);

    /** The header, if it is not the first record. Throws if it may or may not be. */
    Optional<Line> headerBelow() {
        if (head.size() < 2 || namesColumns(head.get(0))) {
            return Optional.empty();
        }
        int widest = width(head.get(0));
        boolean dataAbove = false;
        for (int i = 1; i < head.size(); i++) {
            Line line = head.get(i);
            boolean wider = width(line) > widest;
            if (i > 1 && !hasGap(i) && mayLackLastNames(line)) {
                // Rows as narrow as the first have come between, so this one has a note beside the table.
                return Optional.empty();
            } else if (!dataAbove && isHeader(i, wider) && (hasGap(i) || !mayLackLastNames(line))) {
                return Optional.of(line);
            } else if (width(line) > width(head.get(0)) && mayBeHeader(i)) {
                throw mayBeTitle(line);
            }
            dataAbove |= width(line) > 1 && startsWithValue(line);
            widest = Math.max(widest, width(line));
        }
        return headerNoWiderThanTitle();
    }

    /** Below "Branches, as of March" or "Exported:,2026-03-01", a table of two columns does not show by its width. */
    private Optional<Line> headerNoWiderThanTitle() {
        Line first = head.get(0);
        boolean label = isLabel(first);
        long dates = first.cells().stream().filter(CsvHeader::isValue).count();
        boolean onlyNotes = true;
        for (int i = 1; i < head.size() && width(first) > 1 && !startsWithValue(head.get(i)); i++) {
            Line line = head.get(i);
            boolean prose = isProse(first) && !isProse(line) && first.text().indexOf(dialect.quote()) < 0;
            boolean title = (prose && PHRASE.matcher(first.text()).find()) || (label && dates > 0);
            // Several years side by side are the names of columns.
            boolean odd = prose || label || dates == 1;
            boolean gap = hasGap(i);
            boolean values = hasValuesBelow(i);
            if (isNames(line) && !isLabel(line)) {
                if (onlyNotes
                        && tableFollows(i)
                        && ((title && (gap || startsWithValue(head.get(i + 1))))
                                || ((prose || label) && gap && values))) {
                    return Optional.of(line);
                }
                // Each of these alone is common in a table that has no title.
                long signs = Stream.of(odd, gap, values, namesColumns(line))
                        .filter(sign -> sign)
                        .count();
                if (onlyNotes ? (title || signs > 1) : signs > 2) {
                    throw mayBeTitle(line);
                }
            }
            onlyNotes &= width(line) < 2 || isLabel(line) || (isProse(line) && !isProse(head.get(head.size() - 1)));
        }
        return Optional.empty();
    }

    private static ProblemException mayBeTitle(Line header) {
        return ReadErrors.of(
                "Its first row may be a title, and the header be in line %d.".formatted(header.number()),
                "Set the option skipRows => %d, or skipRows => 0 if the first row is the header."
                        .formatted(header.number() - 1));
    }

    /** Whether the first row may be a header whose last cells are empty, above this row of data. */
    private boolean mayLackLastNames(Line line) {
        Line first = head.get(0);
        return isNames(first)
                && !isProse(first)
                && width(line) > width(first)
                && first.cells().size() >= width(line)
                && width(head.get(1)) >= width(first)
                && !namesColumns(line);
    }

    /** Some programs leave a blank line after every row. */
    private boolean hasGap(int index) {
        long usual = index + 1 < head.size()
                ? head.get(index + 1).number() - head.get(index).number()
                : 1;
        return head.get(index).number() - head.get(index - 1).number() > usual;
    }

    private boolean isHeader(int index, boolean wider) {
        Line line = head.get(index);
        Line first = head.get(0);
        boolean gap = hasGap(index);
        boolean oneCell = width(first) == 1;
        if (namesColumns(line) && (wider || gap)) {
            return true;
        } else if (!wider) {
            return false;
        } else if (!isNames(line)) {
            // Such as town,2025,2026.
            return gap && oneCell && !startsWithValue(line) && tableFollows(index);
        } else if (!tableFollows(index)) {
            return oneCell && index == head.size() - 1 && (gap || first.cells().size() > 1);
        }
        // One column of CSV cannot hold a bare comma, but it may hold the other separators.
        boolean unlikeOneColumn = first.cells().size() > 1
                || (!isProse(line)
                        && (dialect.separator().equals(",")
                                || width(line) > 2
                                || first.text().strip().contains(" ")));
        return gap
                || (hasValuesBelow(index) && (oneCell || index == 1 || isProse(first) || !isNames(first)))
                || (oneCell && unlikeOneColumn);
    }

    private boolean mayBeHeader(int index) {
        boolean names = isNames(head.get(index));
        return (width(head.get(0)) == 1 && dialect.separator().equals(","))
                ? names || tableFollows(index)
                : (names || (width(head.get(0)) == 1 && !startsWithValue(head.get(index)))) && tableFollows(index);
    }

    private boolean tableFollows(int index) {
        return index + 1 < head.size() && head.get(index + 1).cells().size() >= width(head.get(index));
    }

    private boolean hasValuesBelow(int index) {
        return index + 1 < head.size() && head.get(index + 1).cells().stream().anyMatch(CsvHeader::isValue);
    }

    /** The first cell may be empty, as it is above the index that pandas writes. */
    private boolean isNames(Line line) {
        return width(line) > 1
                && IntStream.range(0, width(line))
                        .noneMatch(i -> CsvHeader.isValue(line.cells().get(i))
                                || (i > 0 && dialect.isEmpty(line.cells().get(i))));
    }

    /** Whether a cell names a column of the schema, or one that has a hint. */
    private boolean namesColumns(Line line) {
        StructType known = options.givenSchema().orElseGet(() -> options.hints().complete(new StructType()));
        return line.cells().stream()
                .anyMatch(cell -> TypeMerger.indexOf(known, StringUtils.trimToEmpty(cell), false) >= 0);
    }

    private boolean isProse(Line line) {
        return line.text().contains(dialect.separator() + " ");
    }

    /** Such as {@code Exported:,2026-03-01}. In a header, either all names end in a colon or none does. */
    private boolean isLabel(Line line) {
        return width(line) > 1
                && StringUtils.trimToEmpty(line.cells().get(0)).endsWith(":")
                && !StringUtils.trimToEmpty(line.cells().get(1)).endsWith(":");
    }

    private static boolean startsWithValue(Line line) {
        return !line.cells().isEmpty() && CsvHeader.isValue(line.cells().get(0));
    }

    private int width(Line line) {
        int width = line.cells().size();
        while (width > 0 && dialect.isEmpty(line.cells().get(width - 1))) {
            width--;
        }
        return width;
    }
}
