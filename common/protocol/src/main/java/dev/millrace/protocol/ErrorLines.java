package dev.millrace.protocol;

import dev.millrace.report.Problem;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An error in a driver's log. It is followed by its detail, such as the row at fault, which status may not hold. */
public final class ErrorLines {
    private static final String ERROR = "Error: ";
    private static final String DETAIL = "  Detail: ";

    /** Status clips long texts, so only the start of a problem is compared. */
    private static final int COMPARED = 200;

    private ErrorLines() {}

    public static String of(Problem problem, @Nullable String detail) {
        return ERROR + oneLine(problem.toString()) + (detail == null ? "" : "\n" + DETAIL + oneLine(detail));
    }

    /** The detail that follows the problem's last mention in the log. */
    public static Optional<String> detail(String log, Problem problem) {
        String text = oneLine(problem.toString());
        int start = log.lastIndexOf(ERROR + text.substring(0, Math.min(text.length(), COMPARED)));
        return start < 0
                ? Optional.empty()
                : log.substring(start)
                        .lines()
                        .skip(1)
                        .findFirst()
                        .filter(line -> line.startsWith(DETAIL))
                        .map(line -> line.substring(DETAIL.length()));
    }

    private static String oneLine(String text) {
        return text.replaceAll("\\R", " ");
    }
}
