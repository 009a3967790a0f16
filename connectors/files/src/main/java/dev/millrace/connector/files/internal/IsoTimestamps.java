package dev.millrace.connector.files.internal;

import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Reads the usual spelling of a timestamp, {@code 2026-03-02T08:00:00.25Z}, several times faster than Spark does. */
final class IsoTimestamps {
    private static final int WHOLE_SECONDS = "2026-03-02T08:00:00".length();
    private static final int[] MICROS_BY_DIGITS = {0, 100_000, 10_000, 1000, 100, 10, 1};

    /** For a time without a zone, if the offset never changes. */
    private final @Nullable ZoneOffset local;

    IsoTimestamps(ZoneId zone) {
        this.local = zone.normalized() instanceof ZoneOffset offset ? offset : null;
    }

    /** The microseconds since 1970, or null if the text is spelled in another way or is no valid time. */
    @Nullable
    Long micros(byte[] text, int from, int to) {
        boolean utc = text[to - 1] == 'Z';
        ZoneOffset offset = utc ? ZoneOffset.UTC : local;
        int end = utc ? to - 1 : to;
        int point = from + WHOLE_SECONDS;
        int digits = end - point - 1;
        if (offset == null
                || !(end == point || (digits > 0 && digits < MICROS_BY_DIGITS.length && text[point] == '.'))
                || text[from + 4] != '-'
                || text[from + 7] != '-'
                || (text[from + 10] != 'T' && text[from + 10] != ' ')
                || text[from + 13] != ':'
                || text[from + 16] != ':') {
            return null;
        }
        int year = number(text, from, 4, 9999);
        int month = number(text, from + 5, 2, 12);
        int day = number(text, from + 8, 2, 31);
        int hour = number(text, from + 11, 2, 23);
        int minute = number(text, from + 14, 2, 59);
        int second = number(text, from + 17, 2, 59);
        int fraction = end == point ? 0 : number(text, point + 1, digits, 999_999) * MICROS_BY_DIGITS[digits];
        if ((year | hour | minute | second | fraction) < 0
                || month < 1
                || day < 1
                || day > Month.of(month).length(Year.isLeap(year))) {
            return null;
        }
        long seconds = LocalDate.of(year, month, day).toEpochDay() * 86_400 + hour * 3600L + minute * 60L + second;
        return (seconds - offset.getTotalSeconds()) * 1_000_000 + fraction;
    }

    /** -1 unless these are all digits, and their number is at most {@code most}. */
    private static int number(byte[] text, int from, int digits, int most) {
        int value = 0;
        for (int i = from; i < from + digits; i++) {
            if (text[i] < '0' || text[i] > '9') {
                return -1;
            }
            value = value * 10 + (text[i] - '0');
        }
        return value <= most ? value : -1;
    }
}
