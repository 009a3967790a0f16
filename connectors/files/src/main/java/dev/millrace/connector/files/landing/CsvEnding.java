package dev.millrace.connector.files.landing;

import dev.millrace.connector.files.options.ReadOptions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** Tells whether the last record of CSV, which has no line break, shows that it is cut off. */
record CsvEnding(ReadOptions options, List<String> lineBreaks) {
    private static final List<String> SEPARATORS = List.of(",", ";", "\t", "|");

    /**
     * Where that record starts if it is the header, ends within quotes, or has fewer cells than those before it. Otherwise -1.
     *
     * @param fromStart whether the text is all of the file
     */
    int cutRecord(String text, boolean fromStart) {
        List<String> separators = options.text("sep")
                .map(sep -> List.of(sep.replace("\\t", "\t")))
                .orElse(SEPARATORS);
        String quote = options.text("quote").orElse("\"");
        var earlier = new ArrayList<String>();
        var bare = new StringBuilder();
        int start = 0;
        boolean quoted = false;
        for (int i = 0; i < text.length(); i++) {
            boolean atQuote = !quote.isEmpty() && text.startsWith(quote, i);
            if (atQuote && !quoted) {
                // Within a cell it is a character like any other, as in 5" disk.
                quoted = i == start || separators.stream().anyMatch(bare.toString()::endsWith);
                // The end of a file may begin within a cell, so there a quote that could close one opens none.
                quoted &= fromStart || !(at(separators, text, i + 1) || at(lineBreaks, text, i + 1));
                bare.append(quote);
            } else if (atQuote && text.startsWith(quote, i + 1) && text.charAt(i - 1) != '\\') {
                i++;
            } else if (atQuote) {
                quoted = text.charAt(i - 1) == '\\'
                        && i + 1 < text.length()
                        && !at(separators, text, i + 1)
                        && !at(lineBreaks, text, i + 1);
            } else if (!quoted && at(lineBreaks, text, i)) {
                i += lineBreaks.get(0).length() - 1;
                Optional.of(bare.toString()).filter(this::isRecord).ifPresent(earlier::add);
                bare.setLength(0);
                start = i + 1;
            } else if (!quoted) {
                bare.append(text.charAt(i));
            }
        }
        boolean header = earlier.isEmpty() && fromStart && options.hasHeader();
        return header || (quoted && (fromStart || !earlier.isEmpty())) || isShort(bare.toString(), earlier, separators)
                ? start
                : -1;
    }

    private boolean isShort(String last, List<String> earlier, List<String> separators) {
        if (earlier.isEmpty() || !isRecord(last)) {
            return false;
        }
        List<String> before = earlier.subList(Math.max(0, earlier.size() - 2), earlier.size());
        return separators.stream()
                .filter(sep -> before.stream()
                                .map(line -> StringUtils.countMatches(line, sep))
                                .distinct()
                                .count()
                        == 1)
                .max(Comparator.comparingInt(sep -> StringUtils.countMatches(before.get(0), sep)))
                .filter(sep -> StringUtils.countMatches(last, sep) < StringUtils.countMatches(before.get(0), sep))
                .isPresent();
    }

    private boolean isRecord(String line) {
        return !line.isBlank()
                && options.text("comment")
                        .filter(mark -> !mark.isEmpty() && line.startsWith(mark))
                        .isEmpty();
    }

    private static boolean at(List<String> marks, String text, int position) {
        return marks.stream().anyMatch(mark -> text.startsWith(mark, position));
    }
}
