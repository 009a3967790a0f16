package dev.millrace.engine.maintenance.internal;

import dev.millrace.engine.spark.Scala;
import io.delta.tables.execution.VacuumTableCommand;
import java.time.Duration;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;

/** A VACUUM that deletes files, with the time that it says to RETAIN. */
public record VacuumStatement(Optional<Duration> retain) {
    /** Empty for any other statement, and for a dry run. */
    public static Optional<VacuumStatement> parse(SparkSession spark, String text) throws ParseException {
        return spark.sessionState().sqlParser().parsePlan(text) instanceof VacuumTableCommand vacuum && !vacuum.dryRun()
                ? Optional.of(new VacuumStatement(Scala.optional(vacuum.horizonHours())
                        .map(hours -> Duration.ofHours(Math.round((Double) hours)))))
                : Optional.empty();
    }
}
