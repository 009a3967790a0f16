package dev.millrace.runner.spark.formats;

import dev.millrace.runner.files.options.ReadOptions;
import dev.millrace.runner.spark.formats.CsvRows.Line;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The first record of a CSV file.
 *
 * @param names the columns' names, or none if the file has no header
 * @param cells the header as it was written
 */
record CsvHeader(List<String> names, List<@Nullable String> cells) {
    private static final int LOOK_AHEAD = 10;
    private static final List<String> SEPARATORS = List.of(",", ";", "\t", "|");
    private static final Pattern VALUE = Pattern.compile("[-+]?\\d+([-./:,]\\d+)*([ T]\\d\\d:.*)?");
    private static final Pattern SPACES = Pattern.compile("^[\\h\\v]+|[\\h\\v]+$");

    /** Takes the header from the start of a file, and refuses one that can only be a misreading. */
    static CsvHeader take(CsvRows rows, ReadOptions options, CsvDialect dialect) {
        List<Line> head = options.hasHeader() ? rows.peek(LOOK_AHEAD) : List.of();
        if (head.isEmpty()) {
            return new CsvHeader(List.of(), List.of());
        }
        Line first = head.get(0);
        checkSeparator(first, options, dialect);
        checkTitle(head, dialect);
        if (first.flaw() != null) {
            throw Faults.of("In the header, %s.".formatted(first.flaw()), "Correct the file or the option.");
        } else if (!options.has("header") && isValue(first.cells().get(0))) {
            throw Faults.of(
                    "Its first row starts with a number or a date, so it may be data and not a header.",
                    "Set the option header to true or false.");
        }
        rows.next();
        return new CsvHeader(names(first.cells(), dialect), first.cells());
    }

    /** A cell past the header, or under an empty one, is named after its position. */
    String name(int position) {
        return position < names.size() ? names.get(position) : "_c" + position;
    }

    boolean isNamed(int position) {
        return position < cells.size() && StringUtils.isNotBlank(cells.get(position));
    }

    /** Files that were joined end to end repeat their header. */
    boolean isRepeatedBy(Line line) {
        return cells.size() > 1 && cells.equals(line.cells());
    }

    private static List<String> names(List<@Nullable String> cells, CsvDialect dialect) {
        List<String> written = cells.stream()
                .map(cell -> dialect.isEmpty(cell)
                        ? ""
                        : SPACES.matcher(Normalizer.normalize(cell, Normalizer.Form.NFC))
                                .replaceAll(""))
                .toList();
        var counts = new TreeMap<String, Integer>(String.CASE_INSENSITIVE_ORDER);
        written.forEach(name -> counts.merge(name, 1, Integer::sum));
        var names = new ArrayList<String>();
        var taken = new TreeSet<>(counts.navigableKeySet());
        for (int i = 0; i < written.size(); i++) {
            String name = written.get(i);
            if (name.isEmpty() || counts.getOrDefault(name, 0) > 1) {
                name = (name.isEmpty() ? "_c" : name) + i;
                while (!taken.add(name)) {
                    name += "_";
                }
            }
            names.add(name);
        }
        return names;
    }

    private static void checkSeparator(Line header, ReadOptions options, CsvDialect dialect) {
        if (header.text().matches("(?i)\"?sep=.\"?")) {
            throw Faults.of(
                    "Its first line names the separator.",
                    "Set the option sep to that character, and skipRows to " + header.number() + ".");
        }
        String quote = Pattern.quote(String.valueOf(dialect.quote()));
        String bare = header.text().replaceAll(quote + ".*?" + quote, "");
        int own = StringUtils.countMatches(bare, dialect.separator());
        for (String other : SEPARATORS) {
            if (StringUtils.countMatches(bare, other) > own && (own == 0 || !options.has("sep"))) {
                String shown = other.equals("\t") ? "\\t" : other;
                throw Faults.of(
                        "Its header seems to be separated by '%s'.".formatted(shown),
                        "Set the option sep => '%s', or skipRows if that line is a title.".formatted(shown));
            }
        }
    }

    /** A title is narrower than the header and the first record. If it has several cells, only names tell the header. */
    private static void checkTitle(List<Line> head, CsvDialect dialect) {
        int width = width(head.get(0), dialect);
        for (int i = 1; i < head.size(); i++) {
            Line line = head.get(i);
            int wider = width(line, dialect);
            if (wider <= width) {
                continue;
            }
            boolean tableFollows =
                    i + 1 < head.size() && head.get(i + 1).cells().size() >= wider;
            boolean names = !isValue(line.cells().get(0))
                    && line.cells().subList(1, wider).stream()
                            .noneMatch(cell -> dialect.isEmpty(cell) || isValue(cell));
            if (width == 1 ? names || tableFollows : names && tableFollows) {
                throw Faults.of(
                        "Its first row seems to be a title, and the header to be in line %d.".formatted(line.number()),
                        "Set the option skipRows => %d, or name every column in the first row."
                                .formatted(line.number() - 1));
            }
        }
    }

    private static int width(Line line, CsvDialect dialect) {
        int width = line.cells().size();
        while (width > 0 && dialect.isEmpty(line.cells().get(width - 1))) {
            width--;
        }
        return width;
    }

    private static boolean isValue(@Nullable String cell) {
        return cell != null && VALUE.matcher(cell.strip()).matches();
    }
}
