package dev.millrace.connector.api;

import dev.millrace.engine.model.text.Times;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SparkSession;

/**
 * Where a user wants a flow's stream to start.
 *
 * @param from {@code earliest}, {@code latest}, a time, or a position in the source's own terms
 * @param zone that of a time which names none
 */
public record StartRequest(SparkSession spark, String flow, String from, String zone) {
    public StartRequest {
        from = from.strip().matches("(?i)earliest|latest") ? from.strip().toLowerCase(Locale.ROOT) : from.strip();
    }

    public boolean isEarliest() {
        return from.equals("earliest");
    }

    public boolean isLatest() {
        return from.equals("latest");
    }

    /** Throws unless it is a time. The source is named in that error, as in "reads files". */
    public Instant time(String source) {
        try {
            return Times.parse(from, zone);
        } catch (IllegalArgumentException | DateTimeException e) {
            throw refusal(
                    "reads %s, and cannot start at '%s'".formatted(source, StringUtils.abbreviate(from, 100)),
                    "Give a time such as 2026-03-02T08:00:00Z, earliest or latest; or a version for a table, or offsets for Kafka.");
        }
    }

    /** From the end of a sentence about the flow. */
    public ProblemException refusal(String what, String remedy) {
        return new ProblemException(Reason.InvalidOption, "The flow " + flow + " " + what + ".", remedy);
    }
}
