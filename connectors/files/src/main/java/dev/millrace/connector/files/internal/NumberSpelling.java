package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.internal.ColumnConventions.Sign;
import java.text.DecimalFormatSymbols;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers as people write them: 1,234.5, 1.234,5 or 1 234,5. */
final class NumberSpelling {
    private static final String SPACES = " \u00A0\u202F'\u2019";
    private static final Pattern WITH_POINT =
            Pattern.compile("[-+]?(\\d+|[1-9]\\d{0,2}((,\\d{2,3})*,\\d{3}|([%s]\\d{3})+))(\\.\\d+)?".formatted(SPACES));
    private static final Pattern WITH_COMMA =
            Pattern.compile("[-+]?(\\d+|[1-9]\\d{0,2}([.%s]\\d{3})+)(,\\d+)?".formatted(SPACES));
    private static final Pattern GROUPING = Pattern.compile("[.,%s]".formatted(SPACES));
    private static final int LONGEST = 64;

    /** Whether the option locale has a decimal comma, or null if it is not set. */
    private final @Nullable Boolean localComma;

    private final @Nullable ColumnConventions file;

    NumberSpelling(@Nullable Locale locale, @Nullable ColumnConventions file) {
        this.localComma =
                locale == null ? null : DecimalFormatSymbols.getInstance(locale).getDecimalSeparator() == ',';
        this.file = file;
    }

    /** The decimal mark that the text can only have. */
    static Optional<Sign> sign(String text) {
        if (!mayBeNumber(text)) {
            return Optional.empty();
        }
        boolean point = WITH_POINT.matcher(text).matches();
        boolean comma = WITH_COMMA.matcher(text).matches();
        return point != comma && text.indexOf(point ? '.' : ',') >= 0
                ? Optional.of(point ? Sign.DECIMAL_POINT : Sign.DECIMAL_COMMA)
                : Optional.empty();
    }

    /** Such as 1.234, which is a thousand times as much where the comma marks decimals. */
    static boolean mayHaveThousandsPoint(String text) {
        return text.length() > 4
                && text.charAt(text.length() - 4) == '.'
                && WITH_COMMA.matcher(text).matches();
    }

    /**
     * A {@link NumberLiteral} or a {@link FailedConversion}.
     *
     * @param declared whether someone said that this is a number. Otherwise 1,2 between commas is more likely a list.
     */
    Object read(String written, boolean declared) {
        String text = written.replace('\u2212', '-');
        NumberLiteral plain = NumberLiteral.of(text);
        boolean commaFree = file != null && file.leavesCommaFree();
        boolean takesComma = declared || commaFree || localComma != null;
        if (plain != null) {
            if (plain.whole() || !takesComma || !mayHaveThousandsPoint(text)) {
                return plain;
            } else if (localComma != null) {
                return localComma ? ungrouped(text, ',') : plain;
            }
            // The cells that show a decimal comma may be lists, which is too little to multiply by a thousand.
            return file != null && file.mayHaveDecimalComma() ? FailedConversion.DECIMAL_MARK : plain;
        } else if (!mayBeNumber(text)) {
            return FailedConversion.OTHER_TYPE;
        }
        boolean point =
                !Boolean.TRUE.equals(localComma) && WITH_POINT.matcher(text).matches();
        boolean comma =
                !Boolean.FALSE.equals(localComma) && WITH_COMMA.matcher(text).matches();
        if (point && comma && text.indexOf(',') >= 0) {
            return showsComma()
                    .map(shown -> ungrouped(text, shown ? ',' : '.'))
                    .orElse(file == null ? FailedConversion.OTHER_TYPE : FailedConversion.DECIMAL_MARK);
        }
        return point || (comma && takesComma) ? ungrouped(text, point ? '.' : ',') : FailedConversion.OTHER_TYPE;
    }

    private Optional<Boolean> showsComma() {
        return file == null ? Optional.empty() : file.hasDecimalComma();
    }

    private static Object ungrouped(String text, char decimalMark) {
        int mark = text.indexOf(decimalMark);
        String whole =
                GROUPING.matcher(mark < 0 ? text : text.substring(0, mark)).replaceAll("");
        NumberLiteral number = NumberLiteral.of(mark < 0 ? whole : whole + "." + text.substring(mark + 1));
        return number == null ? FailedConversion.OTHER_TYPE : number;
    }

    private static boolean mayBeNumber(String text) {
        return !text.isEmpty()
                && text.length() <= LONGEST
                && Character.isDigit(text.charAt(text.length() - 1))
                && !Character.isLetter(text.charAt(0));
    }
}
