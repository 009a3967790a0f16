package dev.millrace.runner.upkeep;

import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.runner.spark.CommandSessions;
import dev.millrace.runner.spark.SparkErrors;
import dev.millrace.runner.spark.delta.TableVersion;
import dev.millrace.runner.storage.StateFiles;
import io.delta.tables.DeltaTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Automatic OPTIMIZE and VACUUM of one table.
 *
 * <p>OPTIMIZE changes no data, so streams pass over its commit and appends do not conflict with it. But a stream still
 * reads the files that were appended, and not their compacted copy. VACUUM therefore waits for as long as it could
 * delete a file that a stream of the pipeline has yet to read.
 */
public final class Maintenance {
    private static final Logger LOG = LoggerFactory.getLogger(Maintenance.class);
    private static final String MANAGED = "pipelines.autoOptimize.managed";
    private static final String Z_ORDER = "pipelines.autoOptimize.zOrderCols";

    /** To VACUUM, the files of a write that has not yet committed look abandoned. */
    private static final Duration LONGEST_WRITE = Duration.ofDays(1);

    /** Z-order and clustering rewrite large files too. */
    private static final Duration SORT_PAUSE = Duration.ofDays(1);

    /** VACUUM reads the clock later than the check for readers does. */
    private static final Duration MARGIN = Duration.ofHours(1);

    private static final Map<String, String> SETTINGS = Map.of(
            // With Delta's 1 GiB, a table that grows slowly would be rewritten whole each time.
            "spark.databricks.delta.optimize.minFileSize",
            String.valueOf(32 << 20),
            "spark.databricks.delta.optimize.maxFileSize",
            String.valueOf(256 << 20),
            // Delta otherwise ignores the hours that it is given.
            "spark.databricks.delta.vacuum.retentionWindowIgnore.enabled",
            "false",
            // Its two commits would make the table look changed to the views that read it.
            "spark.databricks.delta.vacuum.logging.enabled",
            "false");

    private final SparkSession spark;
    private final Path table;
    private final Runnable fence;
    private final Duration pause;
    private final Instant now;

    Maintenance(SparkSession spark, Path table, Duration pause, Runnable fence, Instant now) {
        this.pause = pause;
        this.spark = spark;
        this.table = table;
        this.fence = fence;
        this.now = now;
    }

    /**
     * Does what is due, beside appends but not beside an overwrite or a MERGE. When nothing is due it runs no job.
     *
     * @param oldestVersionRead the oldest version that a stream of the pipeline still needs, if any reads the table
     * @param pause the least time between two compactions
     * @param fence throws if the lease is lost
     * @return notes, since a failure here is no reason to fail an update
     */
    public static List<Problem> tend(
            SparkSession spark, Path table, OptionalLong oldestVersionRead, Duration pause, Runnable fence) {
        return new Maintenance(spark, table, pause, fence, Instant.now()).tend(oldestVersionRead);
    }

    List<Problem> tend(OptionalLong oldestVersionRead) {
        try {
            return TableVersion.at(spark, table)
                    .map(log -> tend(log, oldestVersionRead))
                    .orElse(List.of());
        } catch (Exception e) {
            // Scala throws checked exceptions undeclared. One that came from the fence comes again here.
            fence.run();
            LOG.warn("Maintenance of {} failed", table, e);
            return List.of(note(
                    "Maintenance of %s failed (%s); its rows are unharmed.".formatted(table, describe(e)),
                    "It is tried again in an hour. The driver's log has the cause; check %s if the table sets it."
                            .formatted(Z_ORDER)));
        }
    }

    private List<Problem> tend(TableVersion log, OptionalLong oldestVersionRead) {
        var files = new StateFiles(log.hadoop());
        var file = new Path(table, "_millrace_maintenance.json");
        Tended tended = files.read(file, Tended.class).orElse(Tended.NEVER);
        List<String> zOrder = log.isClustered() ? List.of() : zOrder(log);
        boolean optimize = !log.property(MANAGED).strip().equalsIgnoreCase("false")
                && tended.needsOptimize(
                        now,
                        log.created(),
                        log.version(),
                        log.files(),
                        log.isClustered() || !zOrder.isEmpty() ? SORT_PAUSE : pause);
        Duration retention = Collections.max(List.of(log.retention(), LONGEST_WRITE));
        boolean vacuum = tended.needsVacuum(now, log.created(), retention);
        if (tended.isPaused(now) || !(optimize || vacuum)) {
            return List.of();
        }
        fence.run();
        // Recorded as failed until it has worked, so that maintenance that kills the driver does not do so in a loop.
        files.write(file, tended.failed(now));
        SparkSession session = CommandSessions.from(spark);
        SETTINGS.forEach(session.conf()::set);
        DeltaTable delta = DeltaTable.forPath(session, table.toString());
        List<Problem> notes = List.of();
        if (vacuum) {
            notes = vacuum(delta, log, retention, oldestVersionRead);
            tended = tended.vacuumed(now);
            files.write(file, tended.failed(now));
        }
        if (optimize) {
            fence.run();
            if (zOrder.isEmpty()) {
                delta.optimize().executeCompaction();
            } else {
                delta.optimize().executeZOrderBy(zOrder.toArray(String[]::new));
            }
            var after = TableVersion.at(spark, table).orElseThrow();
            tended = tended.optimized(now, after.version(), after.files());
        }
        files.write(file, tended);
        return notes;
    }

    /** A longer retention would not do: Delta forgets a removed file after the table's, and then goes by its age. */
    private List<Problem> vacuum(
            DeltaTable delta, TableVersion log, Duration retention, OptionalLong oldestVersionRead) {
        Instant forgotten = now.minus(log.retention()).plus(MARGIN);
        if (oldestVersionRead.isPresent() && log.mayHaveRemoved(oldestVersionRead.getAsLong(), forgotten)) {
            return List.of(note(
                    "%s was not vacuumed, because a stream still needs the files of version %d."
                            .formatted(table, oldestVersionRead.getAsLong()),
                    "Let the flows that read it catch up, or remove them."));
        }
        delta.vacuum(Math.ceil(retention.toMillis() / 3_600_000.0));
        return List.of();
    }

    private static List<String> zOrder(TableVersion log) {
        return Arrays.stream(log.property(Z_ORDER).split(","))
                .map(String::strip)
                .filter(column -> !column.isEmpty())
                .toList();
    }

    /** A message of Spark's may hold a row's values. */
    private static String describe(Exception error) {
        String condition = SparkErrors.condition(error);
        return condition.isEmpty() ? error.getClass().getSimpleName() : condition;
    }

    private static Problem note(String message, String remedy) {
        return new Problem(Reason.MaintenanceFailed, message, remedy, null);
    }
}
