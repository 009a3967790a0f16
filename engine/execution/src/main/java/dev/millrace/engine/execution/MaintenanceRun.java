package dev.millrace.engine.execution;

import dev.millrace.connector.api.Connectors;
import dev.millrace.connector.api.Source;
import dev.millrace.engine.flows.UpdateContext;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.Input;
import dev.millrace.engine.maintenance.Maintenance;
import dev.millrace.engine.maintenance.StreamReaders;
import dev.millrace.engine.maintenance.StreamRegistry;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.observability.eventlog.EventTable;
import dev.millrace.engine.planning.FlowErrors;
import dev.millrace.engine.spark.JobGroup;
import dev.millrace.engine.table.Target;
import dev.millrace.engine.table.UpdateStorage;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.time.Duration;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Maintains the tables of an update, once its flows have caught up. */
final class MaintenanceRun {
    /** A continuous update adds files every few seconds, and every reader would pay for an hour of them. */
    static final Duration CONTINUOUS_PAUSE = Duration.ofMinutes(5);

    private static final Duration TRIGGERED_PAUSE = Duration.ofHours(1);

    /** Each commit of the event log adds a small file. After so many it is looked at, and Spark is even started for it. */
    private static final int LOG_DUE = 50;

    private static final int LOG_OVERDUE = 1000;

    private final UpdateContext context;
    private final UpdatePlan plan;
    private final Runnable fence;
    private final JobGroup jobs;
    private final Duration pause;

    MaintenanceRun(UpdateContext context, UpdatePlan plan) {
        this.context = context;
        this.plan = plan;
        this.jobs = new JobGroup(context.spark());
        this.fence = context.storage().fence();
        this.pause = context.isContinuous() ? CONTINUOUS_PAUSE : TRIGGERED_PAUSE;
    }

    /** Tells those who maintain its sources what the pipeline streams. Call it under the lease, before any flow runs. */
    static void declareStreams(UpdateContext context, Graph graph) {
        streams(context).declare(reads(context, graph)).forEach(context.events()::warn);
    }

    private static StreamRegistry streams(UpdateContext context) {
        UpdateStorage storage = context.storage();
        return new StreamRegistry(storage.catalogs().main(), storage.folder(), storage.fence());
    }

    private static List<StreamRegistry.Read> reads(UpdateContext context, Graph graph) {
        return graph.flows().stream()
                .flatMap(flow -> flow.query().leaves().stream()
                        .filter(Input::streaming)
                        .flatMap(input -> context.reads().locate(input).stream())
                        .map(source -> new StreamRegistry.Read(
                                new StreamRegistry.Flow(flow.target().name(), flow.key()),
                                source,
                                !flow.isOnce() && !flow.definition().suspended())))
                .toList();
    }

    void run() {
        StreamReaders readers = new StreamReaders(context.storage().catalogs().main());
        for (TableName name : plan.targets().keySet()) {
            if (plan.isSelected(name) && !context.isStopping()) {
                jobs.claim("upkeep of " + name);
                maintain(plan.target(name), readers);
            }
        }
        try {
            streams(context).advance(reads(context, plan.graph())).forEach(this::note);
            maintainOwnFolder(readers);
        } catch (ProblemException e) {
            fence.run();
            note(e.problem());
        }
    }

    private void maintainOwnFolder(StreamReaders readers) {
        UpdateStorage storage = context.storage();
        List<Source> sources = plan.graph().flows().stream()
                .flatMap(flow -> flow.query().sources().stream())
                .toList();
        Connectors.all()
                .forEach(connector -> connector
                        .leftovers(storage.files(), storage.folder(), sources)
                        .forEach(this::note));
        if (eventLogCommits(storage) >= LOG_DUE && !context.isStopping()) {
            jobs.claim("upkeep of the event log");
            Maintenance.maintain(context.spark(), storage.folder().events(), readers, pause, fence)
                    .forEach(this::note);
            log(storage).markMaintained();
        }
    }

    static boolean isLogOverdue(UpdateStorage storage) {
        return eventLogCommits(storage) >= LOG_OVERDUE;
    }

    /** A damaged event log is reported when it is written, and fails no update. */
    private static long eventLogCommits(UpdateStorage storage) {
        try {
            return log(storage).commitsSinceMaintenance();
        } catch (ProblemException e) {
            return 0;
        }
    }

    private static EventTable log(UpdateStorage storage) {
        return new EventTable(storage.catalogs().main(), storage.folder());
    }

    void stop() {
        jobs.cancel();
    }

    private void maintain(Target target, StreamReaders readers) {
        SparkSession spark = context.spark();
        try {
            target.maintain(
                    spark,
                    folder -> Maintenance.maintain(spark, folder, readers, pause, fence)
                            .forEach(this::note));
        } catch (Exception e) {
            if (context.isStopping()) {
                return;
            }
            Problem problem = FlowErrors.explain(
                            e, target.node().name(), target.node().definition().place())
                    .problem();
            note(new Problem(
                    Reason.MaintenanceFailed, problem.message(), "The next update tries again.", problem.place()));
        }
    }

    private void note(Problem problem) {
        context.events().warn(problem);
    }
}
