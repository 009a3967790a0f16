package dev.millrace.engine.model.secret;

import dev.millrace.report.Problem;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/** Takes the secrets that this process has handed out back out of any text that leaves it. */
public final class Redaction {
    public static final String MASK = "[REDACTED]";
    private static final int SHORTEST_LINE = 8;

    /** Longest first, so that a secret which holds another is masked whole. */
    private static final Set<String> KNOWN = new ConcurrentSkipListSet<>(
            Comparator.comparing(String::length).reversed().thenComparing(Comparator.naturalOrder()));

    private Redaction() {}

    public static void add(String secret) {
        String value = secret.replace("\ufeff", "").strip();
        if (!value.isEmpty()) {
            KNOWN.addAll(List.of(value, URLEncoder.encode(value, StandardCharsets.UTF_8)));
            // Logs go line by line. A line as short as a bracket gives nothing away.
            value.lines()
                    .map(String::strip)
                    .filter(line -> line.length() >= SHORTEST_LINE)
                    .forEach(KNOWN::add);
        }
    }

    public static String of(String text) {
        String masked = text;
        for (String secret : KNOWN) {
            masked = masked.replace(secret, MASK);
        }
        return masked;
    }

    public static Problem of(Problem problem) {
        return new Problem(problem.reason(), of(problem.message()), of(problem.remedy()), problem.place());
    }

    /** A stream that passes on whole lines, masked. */
    public static PrintStream of(PrintStream out) {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        OutputStream lines = new OutputStream() {
            @Override
            public void write(int next) {
                line.write(next);
                if (next == '\n') {
                    out.writeBytes(of(line.toString(StandardCharsets.UTF_8)).getBytes(StandardCharsets.UTF_8));
                    line.reset();
                }
            }
        };
        return new PrintStream(lines, false, StandardCharsets.UTF_8);
    }
}
