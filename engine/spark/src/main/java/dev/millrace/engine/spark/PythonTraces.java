package dev.millrace.engine.spark;

import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.QueryContextType;
import org.apache.spark.SparkThrowable;
import org.apache.spark.api.python.PythonException;

/** Reads the user's line out of what Python and PySpark print. */
public final class PythonTraces {
    private static final Pattern FRAME = Pattern.compile("(?m)^\\s*File \"(.+)\", line (\\d+)");
    private static final Pattern LIBRARY = Pattern.compile("^<|-packages/|/lib/python3|\\.jar/|/python/millrace/");
    private static final Pattern RAISED = Pattern.compile("(?m)^(?:\\w+\\.)*(\\w+)(: .*)?$");
    private static final Pattern CALL_SITE = Pattern.compile("(?m)^(.+):(\\d+)$");

    private PythonTraces() {}

    /** The user's lines in a trace, in the order in which it has them. */
    public static List<Place> places(String trace) {
        return places(FRAME, trace);
    }

    /** The user's line that built the column which failed. */
    public static Optional<Place> callSite(Throwable error) {
        return error instanceof SparkThrowable spark
                ? Arrays.stream(spark.getQueryContext())
                        .filter(context -> context.contextType() == QueryContextType.DataFrame)
                        .flatMap(context -> places(CALL_SITE, context.callSite()).stream())
                        .findFirst()
                : Optional.empty();
    }

    /** The problem, if a UDF has raised or its process has died. What a UDF says may quote a row. */
    public static Optional<ProblemException> ofWorker(Throwable error) {
        for (Throwable cause : ExceptionUtils.getThrowableList(error)) {
            String trace = String.valueOf(cause.getMessage());
            if (cause instanceof PythonException) {
                Matcher raised = RAISED.matcher(trace);
                int lastFrame = FRAME.matcher(trace)
                        .results()
                        .mapToInt(MatchResult::start)
                        .max()
                        .orElse(0);
                boolean found = raised.find(lastFrame);
                Problem problem = new Problem(
                        Reason.FlowFailed,
                        "A Python function raised " + (found ? raised.group(1) : "an exception") + " on an executor.",
                        "Let it handle such rows, and NULL. The terminal or the driver's log has its message.",
                        places(trace).stream().reduce((outer, inner) -> inner).orElse(null));
                return Optional.of(new ProblemException(
                        problem, trace.substring(found ? raised.start() : 0).strip(), error));
            } else if (trace.startsWith("Python worker exited unexpectedly")) {
                Problem problem = new Problem(
                        Reason.PythonDied,
                        "The Python process of a UDF died.",
                        "If it ran out of memory, give the pods more. Otherwise look for a crash in a native library.",
                        places(trace).stream().findFirst().orElse(null));
                return Optional.of(new ProblemException(problem, null, error));
            }
        }
        return Optional.empty();
    }

    private static List<Place> places(Pattern frame, String text) {
        return frame.matcher(text)
                .results()
                .filter(found -> !LIBRARY.matcher(found.group(1)).find())
                .map(found -> Place.of(
                                found.group(1).replaceFirst(".*/millrace-(modules-\\w+\\.zip|sources\\d+/\\d+)/", ""))
                        .atLine(Integer.parseInt(found.group(2))))
                .toList();
    }
}
