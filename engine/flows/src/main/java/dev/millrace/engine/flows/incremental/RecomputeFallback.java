package dev.millrace.engine.flows.incremental;

import dev.millrace.engine.model.Recompute;
import dev.millrace.engine.model.RefreshPolicy;
import dev.millrace.engine.spark.SparkErrors;
import dev.millrace.report.ProblemException;
import dev.millrace.report.RecomputeReason;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;

/** Whether a plain recompute is the answer to an error in applying changes, or in storing groups. */
final class RecomputeFallback {
    /** The SQLSTATEs of a bad value and of raise_error. A change has rows that the query never sees, and they may be bad. */
    private static final Pattern OF_A_ROW = Pattern.compile("22...|P0001");

    private RecomputeFallback() {}

    /** Empty if the error should fail the flow, which is then tried again as after any other. */
    static Optional<Recompute> after(Exception error, RefreshPolicy policy) {
        List<Throwable> causes = ExceptionUtils.getThrowableList(error);
        boolean ofARow = causes.stream()
                .anyMatch(cause -> cause instanceof SparkThrowable spark
                        && OF_A_ROW.matcher(String.valueOf(spark.getSqlState())).matches());
        if (causes.stream().anyMatch(ProblemException.class::isInstance)) {
            return Optional.empty();
        } else if (causes.stream().anyMatch(FileNotFoundException.class::isInstance)) {
            return Optional.of(new Recompute(
                    RecomputeReason.HistoryGone,
                    "A source no longer has the files of its changes; it may have been vacuumed."));
        } else if (!ofARow
                && (policy == RefreshPolicy.INCREMENTAL_STRICT
                        || causes.stream().anyMatch(IOException.class::isInstance))) {
            return Optional.empty();
        }
        String name = causes.stream()
                .map(SparkErrors::condition)
                .filter(condition -> !condition.isEmpty())
                .reduce((outer, inner) -> inner)
                .orElse(error.getClass().getSimpleName());
        return Optional.of(
                new Recompute(RecomputeReason.IncrementalFailed, "Its incremental plan failed with " + name + "."));
    }
}
