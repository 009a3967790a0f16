package dev.millrace.engine.policy;

import dev.millrace.report.ProblemException;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Marker;
import org.apache.logging.log4j.MarkerManager;
import org.apache.logging.log4j.core.Filter;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.filter.AbstractFilter;
import org.apache.logging.log4j.core.filter.CompositeFilter;
import org.apache.logging.log4j.core.impl.Log4jLogEvent;
import org.apache.logging.log4j.message.SimpleMessage;
import org.jspecify.annotations.Nullable;

/** Keeps what errors quote, such as a row or a value that could not be cast, from those who read events and logs. */
public final class ErrorValues extends AbstractFilter {
    private static final Marker CLEAN = MarkerManager.getMarker("millrace.clean");

    /** Spark also writes a failure's message into its own, after the failure's class or condition. */
    private static final Pattern QUOTED =
            Pattern.compile("(?s)(\\w(?:Exception|Error)\\b|\\[[A-Z][A-Z_.]{4,}]| due to| Traceback).+");

    private final LoggerConfig root;
    private final Predicate<LogEvent> applies;

    private ErrorValues(LoggerConfig root, Predicate<LogEvent> applies) {
        this.root = root;
        this.applies = applies;
    }

    /** The error without its detail, for one that may be about rows to which a policy applies. */
    public static ProblemException withheld(ProblemException error) {
        return error.detail() == null
                ? error
                : new ProblemException(
                        error.problem(), "The row is not shown, since a row filter or a mask applies to it.", null);
    }

    /** From here on, this process logs exceptions by their classes and stack traces. Spark logs them on threads of its own. */
    public static void keepOutOfLog() {
        install(root(), event -> true);
    }

    /** The same for the tasks of an executor, which knows neither policies nor secrets, and tells the driver of each failure. */
    public static void keepOutOfTaskLog() {
        install(root(), ErrorValues::isOfTask);
    }

    static boolean isOfTask(LogEvent event) {
        return event.getThreadName().startsWith("Executor task launch worker");
    }

    private static LoggerConfig root() {
        return ((Logger) LogManager.getRootLogger()).get();
    }

    static synchronized void install(LoggerConfig root, Predicate<LogEvent> applies) {
        List<Filter> present = root.getFilter() instanceof CompositeFilter several
                ? List.of(several.getFiltersArray())
                : Stream.ofNullable(root.getFilter()).toList();
        if (present.stream().noneMatch(ErrorValues.class::isInstance)) {
            root.addFilter(new ErrorValues(root, applies));
        }
    }

    /** A filter cannot change an event, so it logs another in its place. Millrace's own messages quote no rows. */
    @Override
    public Result filter(LogEvent event) {
        if (CLEAN.equals(event.getMarker()) || !applies.test(event)) {
            return Result.NEUTRAL;
        }
        String message = String.valueOf(event.getMessage().getFormattedMessage());
        String clean = String.valueOf(event.getLoggerName()).startsWith("dev.millrace.")
                ? message
                : QUOTED.matcher(message).replaceFirst("$1 ...");
        if (event.getThrown() == null && clean.equals(message)) {
            return Result.NEUTRAL;
        }
        root.log(Log4jLogEvent.newBuilder()
                .setLoggerName(event.getLoggerName())
                .setLevel(event.getLevel())
                .setTimeMillis(event.getTimeMillis())
                .setMarker(CLEAN)
                .setMessage(new SimpleMessage(clean))
                .setThrown(withoutMessages(event.getThrown()))
                .build());
        return Result.DENY;
    }

    private static @Nullable Throwable withoutMessages(@Nullable Throwable thrown) {
        List<Throwable> chain = ExceptionUtils.getThrowableList(thrown);
        Throwable clean = null;
        for (int i = chain.size() - 1; i >= 0; i--) {
            clean = new Throwable(chain.get(i).getClass().getName(), clean);
            clean.setStackTrace(chain.get(i).getStackTrace());
        }
        return clean;
    }
}
