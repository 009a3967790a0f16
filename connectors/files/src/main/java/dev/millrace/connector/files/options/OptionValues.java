package dev.millrace.connector.files.options;

import dev.millrace.engine.spark.SparkSettings;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the values of options. Each method throws a RuntimeException for a value that it cannot take. */
public final class OptionValues {

    private static final Pattern SPAN = Pattern.compile("(?i)(?:interval +)?(\\d+) *(second|minute|hour|day|week)s?");

    private OptionValues() {}

    public static Duration span(String text) {
        Matcher parts = SPAN.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException(text);
        }
        ChronoUnit unit = ChronoUnit.valueOf(parts.group(2).toUpperCase(Locale.ROOT) + "S");
        return unit.getDuration().multipliedBy(Long.parseLong(parts.group(1)));
    }

    public static long bytes(String text) {
        return SparkSettings.bytes(text);
    }
}
