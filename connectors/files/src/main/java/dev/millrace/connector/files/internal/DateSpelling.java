package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.internal.ColumnConventions.Sign;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.time.chrono.IsoChronology;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.FormatStyle;
import java.time.format.TextStyle;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Puts dates as people write them, such as 31.01.2026, 2026/01/31 or Jan 31, 2026 8:00 PM, into the ISO spelling. */
final class DateSpelling {
    private static final String TIME =
            "(?:(?:T|,? +)(?<hour>\\d\\d?)(?<rest>:\\d\\d.*?)(?:[ \u202F]?(?<half>[AaPp])[Mm])?)?";
    private static final Pattern NUMBERS = Pattern.compile(
            "(?<first>\\d\\d?)(?<mark>[-/.]) ?(?<second>\\d\\d?)\\k<mark> ?(?<year>\\d{4}|\\d\\d)" + TIME);
    private static final List<Pattern> UNAMBIGUOUS = List.of(
            Pattern.compile("(?<year>\\d{4})([-/.])(?<month>\\d\\d?)\\2(?<day>\\d\\d?)" + TIME),
            Pattern.compile("(?<year>(?:19|20)\\d\\d)(?<month>\\d\\d)(?<day>\\d\\d)" + TIME),
            Pattern.compile("(?<day>\\d\\d?)\\.?[-/ ](?<month>\\p{L}+)\\.?,?[-/ ](?<year>\\d{4}|\\d\\d)" + TIME),
            Pattern.compile("(?<month>\\p{L}+)\\.? (?<day>\\d\\d?)(?:st|nd|rd|th)?,? (?<year>\\d{4})" + TIME));
    private static final int SHORTEST = "1.1.26".length();
    private static final int LONGEST = 64;

    private final @Nullable Locale locale;
    private final @Nullable ColumnConventions file;
    private final Map<String, Integer> months = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    DateSpelling(@Nullable Locale locale, @Nullable ColumnConventions file) {
        this.locale = locale;
        this.file = file;
    }

    /** Whether the text starts with a date such as 2026-01-31. */
    static boolean startsAsIso(String text) {
        return text.length() >= 10
                && text.charAt(4) == '-'
                && text.charAt(7) == '-'
                && Character.isDigit(text.charAt(0))
                && Character.isDigit(text.charAt(9));
    }

    /** The order that the text can only have. Dates with dots start with the day everywhere, and say nothing of others. */
    static Optional<Sign> sign(String text) {
        Matcher parts = NUMBERS.matcher(text);
        if (!parts.matches()
                || parts.group("mark").equals(".")
                || parts.group("year").length() < 4) {
            return Optional.empty();
        }
        boolean dayFirst = date(parts, "second", "first") != null;
        return dayFirst == (date(parts, "first", "second") != null)
                ? Optional.empty()
                : Optional.of(dayFirst ? Sign.DAY_FIRST : Sign.MONTH_FIRST);
    }

    /** A String in the ISO spelling, whose time has not been checked, or a {@link FailedConversion}. */
    Object read(String text) {
        if (startsAsIso(text) && Character.toUpperCase(text.charAt(text.length() - 1)) != 'M') {
            return text;
        } else if (text.length() < SHORTEST || text.length() > LONGEST || !mayEndDate(text.charAt(text.length() - 1))) {
            return FailedConversion.OTHER_TYPE;
        }
        Matcher numbers = NUMBERS.matcher(text);
        if (numbers.matches()) {
            return ofNumbers(numbers);
        }
        for (Pattern spelling : UNAMBIGUOUS) {
            Matcher parts = spelling.matcher(text);
            if (parts.matches()) {
                return iso(date(number(parts, "year"), month(parts.group("month")), number(parts, "day")), parts);
            }
        }
        return FailedConversion.OTHER_TYPE;
    }

    private Object ofNumbers(Matcher parts) {
        LocalDate dayFirst = date(parts, "second", "first");
        LocalDate monthFirst = parts.group("mark").equals(".") ? null : date(parts, "first", "second");
        if (dayFirst == null
                || monthFirst == null
                || dayFirst.equals(monthFirst)
                || parts.group("year").length() < 4) {
            return iso(dayFirst == null ? monthFirst : dayFirst, parts);
        } else if (file == null) {
            return FailedConversion.OTHER_TYPE;
        }
        return file.hasDayFirst()
                .or(this::localeHasDayFirst)
                .map(day -> iso(day ? dayFirst : monthFirst, parts))
                .orElse(FailedConversion.DAY_OR_MONTH);
    }

    private Optional<Boolean> localeHasDayFirst() {
        return Optional.ofNullable(locale)
                .map(given -> DateTimeFormatterBuilder.getLocalizedDateTimePattern(
                        FormatStyle.SHORT, null, IsoChronology.INSTANCE, given))
                .filter(pattern -> !pattern.startsWith("y"))
                .map(pattern -> pattern.indexOf('d') < pattern.indexOf('M'));
    }

    private Object iso(@Nullable LocalDate date, Matcher parts) {
        if (date == null) {
            return FailedConversion.OTHER_TYPE;
        } else if (parts.group("year").length() < 4) {
            return file == null ? FailedConversion.OTHER_TYPE : FailedConversion.SHORT_YEAR;
        } else if (parts.group("hour") == null) {
            return date.toString();
        }
        int hour = number(parts, "hour");
        String half = parts.group("half");
        if (half != null && hour > 12) {
            return FailedConversion.OTHER_TYPE;
        } else if (half != null) {
            hour = hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
        }
        return date + (hour < 10 ? " 0" : " ") + hour + parts.group("rest");
    }

    /** 0 if it is no month in English or in the language of the option locale. */
    private int month(String written) {
        if (Character.isDigit(written.charAt(0))) {
            return Integer.parseInt(written);
        } else if (months.isEmpty()) {
            for (Locale language : List.of(Locale.UK, Locale.US, locale == null ? Locale.US : locale)) {
                for (Month month : Month.values()) {
                    for (TextStyle style : List.of(TextStyle.FULL, TextStyle.SHORT)) {
                        months.put(StringUtils.stripEnd(month.getDisplayName(style, language), "."), month.getValue());
                    }
                }
            }
        }
        return months.getOrDefault(written, 0);
    }

    private static boolean mayEndDate(char last) {
        return Character.isDigit(last) || "MmZC".indexOf(last) >= 0;
    }

    private static @Nullable LocalDate date(Matcher parts, String month, String day) {
        return date(number(parts, "year"), number(parts, month), number(parts, day));
    }

    private static @Nullable LocalDate date(int year, int month, int day) {
        return month >= 1 && month <= 12 && day >= 1 && day <= Month.of(month).length(Year.isLeap(year))
                ? LocalDate.of(year, month, day)
                : null;
    }

    private static int number(Matcher parts, String name) {
        return Integer.parseInt(parts.group(name));
    }
}
