package dev.millrace.protocol;

import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The lines of code around a problem's place, as they were written. They stay out of status, since code may hold anything.
 *
 * @param firstLine the number of the first of the lines, counted from 1
 */
public record Excerpt(Place place, int firstLine, List<String> lines) {
    /** The one that shows the problem's place. */
    public static @Nullable Excerpt of(Problem problem, List<Excerpt> excerpts) {
        return excerpts.stream()
                .filter(excerpt -> excerpt.place().equals(problem.place()))
                .findFirst()
                .orElse(null);
    }
}
