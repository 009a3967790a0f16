package dev.millrace.connector.files.internal;

import com.univocity.parsers.common.TextParsingException;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.engine.spark.Scala;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.csv.CSVOptions;
import org.jspecify.annotations.Nullable;

/**
 * Splits a record into cells, with the parser that Spark uses.
 *
 * <p>Spark escapes a quote with a backslash, and spreadsheets double it. Unless the option escape says which, each
 * record is read with doubling, which keeps every backslash, unless the backslash puts its quotes in better order.
 */
final class CsvDialect {
    private enum Quotes {
        IN_ORDER,
        /** In order, but for one in a cell that is not quoted, as in {@code 5" pipe}. */
        BARE,
        STRAY,
        OPEN
    }

    /** Records come one at a time, so the parser is given a line end that text does not hold. */
    private static final char NO_LINE_END = '\uFFFF';

    private final CSVOptions csv;
    private final List<Character> escapes;
    private final Map<Character, CsvParser> parsers = new HashMap<>();

    /** @param spaced whether a space follows each separator */
    CsvDialect(ReadOptions options, String separator, boolean spaced) {
        var settings = options.only(
                "quote",
                "escape",
                "charToEscapeQuoteEscaping",
                "ignoreLeadingWhiteSpace",
                "ignoreTrailingWhiteSpace",
                "nullValue",
                "emptyValue",
                "maxColumns",
                "maxCharsPerColumn",
                "unescapedQuoteHandling");
        settings.put("sep", separator);
        settings.putIfAbsent("ignoreLeadingWhiteSpace", String.valueOf(spaced));
        this.csv = new CSVOptions(Scala.scalaMap(settings), false, options.zone());
        this.escapes = options.has("escape") ? List.of(csv.escape()) : List.of(csv.quote(), csv.escape());
    }

    String separator() {
        return csv.delimiter();
    }

    char quote() {
        return csv.quote();
    }

    boolean isEmpty(@Nullable String cell) {
        return cell == null || cell.isBlank() || cell.equals(csv.nullValue());
    }

    /** Whether the text ends inside a quoted cell, so that the record goes on in the next line. */
    boolean isOpen(String text) {
        return !isInOrder(text) && escapeFor(text, Quotes.OPEN).isPresent();
    }

    boolean isInOrder(String text) {
        return escapeIn(text).isPresent();
    }

    /** Empty if the record breaks a limit or a rule that the options set. */
    Optional<String[]> split(String text) {
        char escape = escapeIn(text).orElse(escapes.get(0));
        try {
            return Optional.ofNullable(
                    parsers.computeIfAbsent(escape, this::parser).parseLine(text));
        } catch (TextParsingException e) {
            parsers.remove(escape);
            return Optional.empty();
        }
    }

    private CsvParser parser(char escape) {
        CsvParserSettings settings = csv.asParserSettings();
        settings.getFormat().setQuoteEscape(escape);
        settings.getFormat().setLineSeparator(new char[] {NO_LINE_END});
        settings.getFormat().setNormalizedNewline(NO_LINE_END);
        // The default of a million characters would be allocated for each small file.
        settings.setInputBufferSize(1 << 14);
        return new CsvParser(settings);
    }

    private Optional<Character> escapeIn(String text) {
        return escapeFor(text, Quotes.IN_ORDER).or(() -> escapeFor(text, Quotes.BARE));
    }

    private Optional<Character> escapeFor(String text, Quotes wanted) {
        for (char escape : escapes) {
            if (scan(text, escape) == wanted) {
                return Optional.of(escape);
            }
        }
        return Optional.empty();
    }

    private Quotes scan(String text, char escape) {
        String separator = csv.delimiter();
        int at = 0;
        Quotes order = Quotes.IN_ORDER;
        for (int quote; (quote = text.indexOf(quote(), at)) >= 0; ) {
            at = csv.ignoreLeadingWhiteSpaceInRead() ? afterSpaces(text, at) : at;
            boolean quoted = at == quote;
            if (quoted) {
                int closing = closingQuote(text, at + 1, escape);
                if (closing < 0) {
                    return Quotes.OPEN;
                }
                at = afterSpaces(text, closing + 1);
                if (at < text.length() && !text.startsWith(separator, at)) {
                    return Quotes.STRAY;
                }
            }
            int next = text.indexOf(separator, at);
            at = next < 0 ? text.length() : next + separator.length();
            order = !quoted && quote < at ? Quotes.BARE : order;
        }
        return order;
    }

    private int closingQuote(String text, int from, char escape) {
        for (int at = from; at < text.length(); at++) {
            boolean escaped = text.charAt(at) == escape
                    && at + 1 < text.length()
                    && (text.charAt(at + 1) == quote() || text.charAt(at + 1) == escape);
            if (escaped) {
                at++;
            } else if (text.charAt(at) == quote()) {
                return at;
            }
        }
        return -1;
    }

    private int afterSpaces(String text, int from) {
        int at = from;
        while (at < text.length() && text.charAt(at) == ' ' && !text.startsWith(csv.delimiter(), at)) {
            at++;
        }
        return at;
    }
}
