package dev.millrace.runner.files.options;

import dev.millrace.runner.spark.SparkSettings;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the values of options. Each method throws a RuntimeException for a value that it cannot take. */
public final class OptionValues {
    private static final Pattern MOMENT =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?))? ?(\\S*)");
    private static final Pattern SPAN = Pattern.compile("(?i)(?:interval +)?(\\d+) *(second|minute|hour|day|week)s?");

    private OptionValues() {}

    public static Instant moment(String text, String defaultZone) {
        Matcher parts = match(MOMENT, text);
        LocalTime time = parts.group(2) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(2));
        ZoneId zone = zone(parts.group(3).isEmpty() ? defaultZone : parts.group(3));
        return ZonedDateTime.of(LocalDate.parse(parts.group(1)), time, zone).toInstant();
    }

    public static Duration span(String text) {
        Matcher parts = match(SPAN, text);
        ChronoUnit unit = ChronoUnit.valueOf(parts.group(2).toUpperCase(Locale.ROOT) + "S");
        return unit.getDuration().multipliedBy(Long.parseLong(parts.group(1)));
    }

    public static long bytes(String text) {
        return SparkSettings.bytes(text);
    }

    static ZoneId zone(String text) {
        return ZoneId.of(text, ZoneId.SHORT_IDS);
    }

    private static Matcher match(Pattern pattern, String text) {
        Matcher parts = pattern.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException(text);
        }
        return parts;
    }
}
