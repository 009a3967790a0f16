package dev.millrace.cli.terminal;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.protocol.Json;
import dev.millrace.report.Problem;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Where a command talks to its user.
 *
 * @param out results only
 * @param err progress and errors
 * @param interrupted completes when the user asks an {@link EmbeddedSparkCommand} command to stop
 */
public record Terminal(PrintWriter out, PrintWriter err, CompletableFuture<Void> interrupted) {
    /** What the user typed to get here, for the commands that a message suggests. */
    public static final String COMMAND = System.getProperty("millrace.command", "millrace");

    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    public void error(Problem problem, @Nullable String detail) {
        error(new ProblemDetail(problem, null, detail));
    }

    public void error(ProblemDetail finding) {
        finding.print("error", err);
    }

    public void warning(Problem problem) {
        new ProblemDetail(problem, null, null).print("warning", err);
    }

    public void note(String text) {
        err.println(printable(text));
    }

    public void json(Object value) {
        out.println(Json.MAPPER.<JsonNode>valueToTree(value));
    }

    /** Data may hold control characters, which a terminal would obey. */
    public static String printable(String text) {
        return CONTROL.matcher(text)
                .replaceAll(control -> Matcher.quoteReplacement(StringEscapeUtils.escapeJava(control.group())));
    }

    /** For lines of code and of logs, which tabs lay out. */
    public static String printableWithTabs(String line) {
        return Arrays.stream(line.split("\t", -1)).map(Terminal::printable).collect(joining("\t"));
    }
}
