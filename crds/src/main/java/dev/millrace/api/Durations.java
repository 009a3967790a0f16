package dev.millrace.api;

import static java.util.Objects.requireNonNull;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;

/** Lengths of time as the resources write them: {@code 90s}, {@code 1h30m}, {@code 2d}, {@code 1w}. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("([0-9]+)([smhdw])");
    private static final Map<String, Duration> UNITS = Map.of(
            "s", Duration.ofSeconds(1),
            "m", Duration.ofMinutes(1),
            "h", Duration.ofHours(1),
            "d", Duration.ofDays(1),
            "w", Duration.ofDays(7));

    private Durations() {}

    public static Duration parse(String text) {
        if (!text.matches(Api.DURATION)) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "\"" + text + "\" is not a length of time.",
                    "Write a number from 1 to 9999 and one of the units s, m, h, d and w, as in 90s or 1h30m.");
        }
        return PART.matcher(text)
                .results()
                .map(part -> requireNonNull(UNITS.get(part.group(2))).multipliedBy(Long.parseLong(part.group(1))))
                .reduce(Duration.ZERO, Duration::plus);
    }
}
