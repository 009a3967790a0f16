package dev.millrace.operator.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import org.jspecify.annotations.Nullable;

/** Bounds the texts that come from drivers and from Kubernetes before they go into a status or an Event. */
public final class TextLimits {
    private static final int MAX = 1000;

    private TextLimits() {}

    public static String clip(String text) {
        return text.codePointCount(0, text.length()) <= MAX
                ? text
                : text.substring(0, text.offsetByCodePoints(0, MAX - 1)) + "…";
    }

    public static Problem clip(Problem problem) {
        var place = problem.place();
        return new Problem(
                problem.reason(),
                clip(problem.message()),
                clip(problem.remedy()),
                place == null ? null : new Place(clip(place.source()), place.line(), place.resource()));
    }

    /** Kubernetes' messages mostly lack the full stop that a following remedy needs. */
    public static String sentence(@Nullable String text) {
        String stripped = requireNonNullElse(text, "").strip();
        return stripped.isEmpty() || stripped.endsWith(".") ? stripped : stripped + ".";
    }
}
