package dev.millrace.cli;

import dev.millrace.protocol.Json;
import dev.millrace.report.Problem;
import java.io.PrintWriter;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a command talks to its user.
 *
 * @param out results only
 * @param err progress and errors
 * @param interrupted completes when the user asks to stop
 */
record Terminal(PrintWriter out, PrintWriter err, CompletableFuture<Void> interrupted) {
    void error(Problem problem, @Nullable String detail) {
        print("error", problem, detail);
    }

    void warning(Problem problem) {
        print("warning", problem, null);
    }

    void json(Object value) {
        out.println(Json.MAPPER.valueToTree(value));
    }

    /** Data may hold control characters, which a terminal would obey. */
    static String printable(String text) {
        return Pattern.compile("\\p{Cc}")
                .matcher(text)
                .replaceAll(control -> Matcher.quoteReplacement(
                        org.apache.commons.text.StringEscapeUtils.escapeJava(control.group())));
    }

    private void print(String kind, Problem problem, @Nullable String detail) {
        String place = problem.place() == null ? "" : problem.place() + ": ";
        err.println(printable("%s%s [%s]: %s".formatted(place, kind, problem.reason(), problem.message())));
        if (detail != null) {
            err.println("  " + printable(detail));
        }
        err.println("  " + printable(problem.remedy()));
    }
}
