package dev.millrace.engine.maintenance;

import dev.millrace.engine.maintenance.internal.ExpiredCommits;
import dev.millrace.engine.spark.CommandSessions;
import dev.millrace.engine.spark.SparkErrors;
import dev.millrace.engine.spark.delta.DeltaCommit;
import dev.millrace.engine.spark.delta.TableLayout;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.storage.FullDisk;
import dev.millrace.engine.storage.LogCleanup;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.delta.tables.DeltaTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Automatic OPTIMIZE, VACUUM and log clean-up of one table.
 *
 * <p>OPTIMIZE changes no data, so streams pass over its commit and appends do not conflict with it. But a stream still
 * reads the files that were appended, and not their compacted copy. VACUUM therefore waits for as long as it could
 * delete a file that a stream of any pipeline has yet to read, and the log is kept from where the last of them is.
 */
public final class Maintenance {
    private static final Logger LOG = LoggerFactory.getLogger(Maintenance.class);
    private static final String MANAGED = "pipelines.autoOptimize.managed";
    private static final String Z_ORDER = "pipelines.autoOptimize.zOrderCols";

    /** To VACUUM, the files of a write that has not yet committed look abandoned. */
    private static final Duration LONGEST_WRITE = Duration.ofDays(1);

    /** Z-order and clustering rewrite large files too. */
    private static final Duration SORT_PAUSE = Duration.ofDays(1);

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
     * @param pause the least time between two compactions
     * @param fence throws if the lease is lost
     * @return notes, since a failure here is no reason to fail an update
     */
    public static List<Problem> maintain(
            SparkSession spark, Path table, StreamReaders readers, Duration pause, Runnable fence) {
        return new Maintenance(spark, table, pause, fence, Instant.now()).maintain(readers);
    }

    List<Problem> maintain(StreamReaders readers) {
        try {
            return TableVersion.at(spark, table)
                    .map(log -> maintain(log, readers))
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

    private List<Problem> maintain(TableVersion log, StreamReaders readers) {
        var files = new StateFiles(log.hadoop());
        var file = new Path(table, "_millrace_maintenance.json");
        LastMaintenance last = files.readIfIntact(file, LastMaintenance.class).orElse(LastMaintenance.NEVER);
        List<String> zOrder = log.isClustered() ? List.of() : zOrder(log);
        boolean optimize = !log.property(MANAGED).strip().equalsIgnoreCase("false")
                && last.needsOptimize(
                        now,
                        log.created(),
                        log.version(),
                        log.files(),
                        log.isClustered() || !zOrder.isEmpty() ? SORT_PAUSE : pause);
        ExpiredCommits commits = new ExpiredCommits(spark, table);
        boolean vacuum = last.needsVacuum(now, log.created(), atLeastADay(log.retention()));
        boolean clean = last.needsVacuum(now, log.created(), atLeastADay(commits.retention()));
        if (last.isPaused(now) || !(optimize || vacuum || clean)) {
            return List.of();
        }
        fence.run();
        // Recorded as failed until it has worked, so that maintenance that kills the driver does not do so in a loop.
        files.write(file, last.failed(now));
        SparkSession session = CommandSessions.from(spark);
        SETTINGS.forEach(session.conf()::set);
        DeltaTable delta = DeltaTable.forPath(session, table.toString());
        List<Problem> notes = List.of();
        if (log.created().plus(commits.retention()).isBefore(now)
                && log.property(LogCleanup.BY_MAINTENANCE).isEmpty()) {
            takeOverLogCleanup();
        }
        if (vacuum || clean) {
            notes = deleteHistory(delta, commits, readers, vacuum);
            last = last.vacuumed(now);
            files.write(file, last.failed(now));
        }
        if (optimize) {
            fence.run();
            if (zOrder.isEmpty()) {
                delta.optimize().executeCompaction();
            } else {
                delta.optimize().executeZOrderBy(zOrder.toArray(String[]::new));
            }
            var after = TableVersion.at(spark, table).orElseThrow();
            last = last.optimized(now, after.version(), after.files());
        }
        files.write(file, last);
        return notes;
    }

    /** For a table that no flow has written since maintenance cleans logs. A checkpoint after OPTIMIZE would spare no reader. */
    private void takeOverLogCleanup() {
        DeltaCommit commit = new DeltaCommit(spark, table);
        TableLayout layout = commit.base().orElseThrow().layout();
        Map<String, String> properties = new HashMap<>(layout.properties());
        LogCleanup.takeOver(properties, Map.of());
        commit.define(layout.withProperties(properties), true);
        commit.commit("{}");
    }

    private List<Problem> deleteHistory(
            DeltaTable delta, ExpiredCommits commits, StreamReaders readers, boolean vacuum) {
        TableVersion log = TableVersion.at(spark, table).orElseThrow();
        UnreadHistory unread;
        try {
            unread = new UnreadHistory(table, log, readers);
        } catch (ProblemException e) {
            return List.of(note(
                    "%s was not vacuumed, because its readers are not known. %s"
                            .formatted(table, e.problem().message()),
                    e.problem().remedy()));
        }
        // A longer retention would not do: Delta forgets a removed file after the table's, and then goes by its age.
        List<Problem> waits = vacuum ? unread.needingFiles(now.minus(log.retention())) : List.of();
        if (vacuum && waits.isEmpty()) {
            delta.vacuum(Math.ceil(atLeastADay(log.retention()).toMillis() / 3_600_000.0));
        }
        if (!Boolean.parseBoolean(log.property(LogCleanup.BY_MAINTENANCE))) {
            return waits;
        }
        Duration needed = unread.oldestCommitNeeded()
                .map(time -> Duration.between(time, Instant.now()).plus(UnreadHistory.MARGIN))
                .orElse(Duration.ZERO);
        fence.run();
        commits.delete(Collections.max(List.of(needed, commits.retention())));
        return waits.isEmpty() ? unread.needingCommits(now.minus(atLeastADay(commits.retention()))) : waits;
    }

    private static Duration atLeastADay(Duration retention) {
        return Collections.max(List.of(retention, LONGEST_WRITE));
    }

    private static List<String> zOrder(TableVersion log) {
        return Arrays.stream(log.property(Z_ORDER).split(","))
                .map(String::strip)
                .filter(column -> !column.isEmpty())
                .toList();
    }

    /** A message of Spark's may hold a row's values. */
    private static String describe(Exception error) {
        String condition = FullDisk.explain(error).isPresent() ? "a disk is full" : SparkErrors.condition(error);
        return condition.isEmpty() ? error.getClass().getSimpleName() : condition;
    }

    private static Problem note(String message, String remedy) {
        return new Problem(Reason.MaintenanceFailed, message, remedy, null);
    }
}
