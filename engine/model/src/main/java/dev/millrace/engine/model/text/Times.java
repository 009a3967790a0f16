package dev.millrace.engine.model.text;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a time as people write it in an option. Each method throws a RuntimeException for text that it cannot take. */
public final class Times {
    private static final Pattern TIME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?))? ?(\\S*)");

    private Times() {}

    public static Instant parse(String text, String defaultZone) {
        Matcher parts = TIME.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException(text);
        }
        LocalTime time = parts.group(2) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(2));
        ZoneId zone = zone(parts.group(3).isEmpty() ? defaultZone : parts.group(3));
        return ZonedDateTime.of(LocalDate.parse(parts.group(1)), time, zone).toInstant();
    }

    public static ZoneId zone(String text) {
        return ZoneId.of(text, ZoneId.SHORT_IDS);
    }
}
