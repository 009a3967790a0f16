package dev.millrace.connector.files.internal;

import com.univocity.parsers.csv.CsvFormatDetector;
import com.univocity.parsers.csv.CsvParserSettings;
import dev.millrace.connector.files.options.ReadOptions;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.StructType;

/** Has univocity find a file's separator, and keeps from it what would mislead it: titles, and the text of cells. */
final class CsvSeparator {
    static final String CANDIDATES = ",;\t|";

    private static final int ROWS = 5;
    private static final Pattern OTHERS = Pattern.compile("[^%s\n]++".formatted(CANDIDATES));

    private CsvSeparator() {}

    /** Empty if no line has a candidate. Throws if two of them fit equally well. */
    static Optional<String> detect(List<String> lines, ReadOptions options) {
        List<String> rows = skeletons(lines, options.text("quote").orElse("\""));
        // The table starts at the first rows that agree on a separator.
        for (int count = Math.min(ROWS, rows.size()); count > 0; count--) {
            for (int from = 0; from + count <= rows.size(); from++) {
                List<String> table = rows.subList(from, from + count);
                char found = univocity(table);
                if (table.stream().allMatch(row -> row.indexOf(found) >= 0)) {
                    return Optional.of(String.valueOf(checked(found, rows.subList(from, rows.size()), options)));
                }
            }
        }
        return Optional.empty();
    }

    /** Of each record that has any, the candidates outside its quoted cells. */
    private static List<String> skeletons(List<String> lines, String quote) {
        String text = String.join("\n", lines);
        if (!quote.isEmpty()) {
            text = text.replaceAll(
                    "(?s)(?<![^%1$s\n]) *+%2$s(?:[^%2$s\\\\]++|\\\\.|%2$s%2$s)*+%2$s?"
                            .formatted(CANDIDATES, "\\x{%x}".formatted((int) quote.charAt(0))),
                    "");
        }
        return List.of(StringUtils.split(OTHERS.matcher(text).replaceAll(""), '\n'));
    }

    private static char univocity(List<String> rows) {
        var settings = new CsvParserSettings();
        settings.setDelimiterDetectionEnabled(true, CANDIDATES.toCharArray());
        char[] found = new char[1];
        // It takes a buffer that is full for one whose last row is cut off.
        char[] sample = (String.join("\n", rows) + "\n ").toCharArray();
        new CsvFormatDetector(ROWS, settings, -1) {
            @Override
            protected void apply(char delimiter, char quote, char quoteEscape) {
                found[0] = delimiter;
            }
        }.execute(sample, sample.length - 1);
        return found[0];
    }

    /** In {@code 1;2,5} either mark gives two cells. Only a header that has more of one, or a schema, can decide. */
    private static char checked(char found, List<String> rows, ReadOptions options) {
        List<Character> fitting = CANDIDATES
                .chars()
                .mapToObj(candidate -> (char) candidate)
                .filter(candidate -> width(rows, candidate) > 1)
                .filter(candidate -> !options.hasHeader() || width(rows, candidate) == width(rows, found))
                .toList();
        if (fitting.size() < 2 || !fitting.contains(found)) {
            return found;
        }
        int columns = options.givenSchema().map(StructType::length).orElse(0);
        List<Character> bySchema =
                fitting.stream().filter(each -> width(rows, each) == columns).toList();
        if (bySchema.size() == 1) {
            return bySchema.get(0);
        }
        throw ReadErrors.of(
                "Its separator is ambiguous: it could be %s."
                        .formatted(fitting.stream().map(CsvSeparator::shown).collect(Collectors.joining(" or "))),
                "Set the option sep.");
    }

    /** How many cells each row has, or 0 if they differ. */
    private static int width(List<String> rows, char separator) {
        int count = StringUtils.countMatches(rows.get(0), separator);
        return rows.stream().allMatch(row -> StringUtils.countMatches(row, separator) == count) ? count + 1 : 0;
    }

    private static String shown(char separator) {
        return separator == '\t' ? "'\\t'" : "'" + separator + "'";
    }
}
