package dev.millrace.engine.execution;

import dev.millrace.connector.api.Source;
import dev.millrace.engine.flows.FlowPass;
import dev.millrace.engine.flows.UpdateContext;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.Input;
import dev.millrace.engine.model.TriggerIntervals;
import dev.millrace.engine.observability.UpdateEvent;
import dev.millrace.engine.planning.FlowErrors;
import dev.millrace.engine.planning.changes.ChangeDetection;
import dev.millrace.engine.spark.JobGroup;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.table.Target;
import dev.millrace.engine.table.quality.Counts;
import dev.millrace.engine.table.quality.ExpectationEvaluator;
import dev.millrace.report.FlowState;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.report.Technique;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.jspecify.annotations.Nullable;

/** One flow through one update: its passes, its retries and its states. */
final class FlowRun {
    private static final Duration LONGEST_DELAY = Duration.ofSeconds(30);
    /** A change that comes back this often with no batch in between is not one that planning again can follow. */
    private static final int MOST_REPLANS = 5;

    private static final Duration STREAM_INTERVAL = Duration.ofSeconds(5);

    private static final Duration TABLES_INTERVAL = Duration.ofMinutes(1);
    private static final Duration FILES_INTERVAL = Duration.ofMinutes(10);

    enum Outcome {
        CAUGHT_UP,
        WAITING,
        STOPPED,
        FAILED,
        /** Failed in a way that a new driver may get past. */
        OUT_OF_RETRIES;

        boolean letsReadersRun() {
            return this == CAUGHT_UP || this == WAITING;
        }
    }

    private final UpdateContext context;
    private final Target target;
    private final FlowNode flow;
    private final UpdatePlan plan;
    private final ChangeDetection changes;
    private final JobGroup jobs;
    private final CountDownLatch stop = new CountDownLatch(1);
    private final AtomicInteger failures = new AtomicInteger();
    private final AtomicInteger replans = new AtomicInteger();
    private volatile @Nullable String whyStopped;
    private Optional<List<String>> versionsRead = Optional.empty();

    FlowRun(UpdateContext context, UpdatePlan plan, FlowNode flow) {
        this.changes = plan.changes();
        this.context = context;
        this.target = plan.target(flow.target().name());
        this.flow = flow;
        this.plan = plan;
        this.jobs = new JobGroup(context.spark());
    }

    FlowNode flow() {
        return flow;
    }

    /** Takes all that its sources have now. */
    Outcome catchUp() {
        if (!isStopped()) {
            change(FlowState.Running, null);
        }
        Outcome outcome = attempt(Trigger.AvailableNow());
        if (outcome == Outcome.CAUGHT_UP && (!context.isContinuous() || flow.isOnce())) {
            change(FlowState.Completed, null);
        }
        return outcome;
    }

    /** Goes on after {@link #catchUp} until it is stopped or fails. */
    Outcome follow(Outcome first) {
        Duration interval = interval();
        boolean staysRunning = flow.query().streams() && !flow.isOnce();
        Outcome outcome = first;
        while (outcome.letsReadersRun()) {
            if (outcome == Outcome.CAUGHT_UP && flow.isOnce()) {
                change(FlowState.Completed, null);
                break;
            } else if (outcome == Outcome.WAITING || !staysRunning) {
                pause(interval);
            }
            outcome = attempt(staysRunning ? Trigger.ProcessingTime(interval.toMillis()) : Trigger.AvailableNow());
        }
        return outcome;
    }

    /** May be repeated, and should be until the flow has ended: it may start a job after its last was canceled. */
    void stop(@Nullable String why) {
        if (stop.getCount() > 0) {
            whyStopped = why;
            stop.countDown();
        }
        if (!flow.query().streams()) {
            jobs.cancel();
        }
    }

    private Outcome attempt(Trigger trigger) {
        while (!isStopped()) {
            try {
                pass(trigger);
                failures.set(0);
                if (!isStopped() || !flow.query().streams()) {
                    return Outcome.CAUGHT_UP;
                }
            } catch (Throwable e) {
                Optional<Outcome> outcome = isStopped() ? Optional.empty() : recover(e);
                if (outcome.isPresent()) {
                    return outcome.get();
                }
            }
        }
        change(FlowState.Stopped, whyStopped);
        return Outcome.STOPPED;
    }

    private void pass(Trigger trigger) throws Exception {
        FlowPass pass = new FlowPass(context, plan.graph(), plan.analysis(), target, flow, this::isStopped, () -> {
            failures.set(0);
            replans.set(0);
        });
        Optional<List<String>> versions =
                context.isContinuous() && !flow.query().streams() ? inputVersions() : Optional.empty();
        if (versions.isPresent() && versions.equals(versionsRead)) {
            return;
        }
        if (changes.canSkip(flow)) {
            context.events().accept(new UpdateEvent.FlowProgressed(flow.id(), Technique.NoOp, Counts.NONE));
            return;
        }
        jobs.claim(flow.id().name());
        try {
            Runnable caughtUp =
                    changes.before(context.sessions().of(flow.definition().scope()), target.node(), flow);
            if (pass.run(trigger) && !isStopped()) {
                caughtUp.run();
                versionsRead = versions;
            }
        } finally {
            jobs.awaitTasks();
        }
    }

    /** Empty if the flow should run again. */
    private Optional<Outcome> recover(Throwable thrown) {
        if (FlowErrors.isSchemaChange(thrown) && replans.incrementAndGet() <= MOST_REPLANS) {
            return Optional.empty();
        }
        ProblemException error = FlowErrors.explain(thrown, flow.target().name(), flow.place());
        Problem problem = error.problem();
        if (problem.reason() == Reason.WaitingForFiles) {
            change(FlowState.Idle, problem.message() + " " + problem.remedy());
            return Optional.of(Outcome.WAITING);
        }
        boolean retryable = problem.reason().isRetryable() && !context.spec().development();
        if (retryable && failures.incrementAndGet() <= context.spec().retries().flow()) {
            Duration delay =
                    Collections.min(List.of(Duration.ofSeconds(1L << Math.min(failures.get() - 1, 10)), LONGEST_DELAY));
            context.events().accept(new UpdateEvent.FlowRetrying(flow.id(), problem, delay));
            pause(delay);
            return Optional.empty();
        }
        ExpectationEvaluator.failedRule(target.node().rulesOf(flow), problem)
                .ifPresent(rule -> context.events().accept(new UpdateEvent.RuleFailed(flow.id(), rule)));
        context.events().fail(error, context.reads().handlesGuardedRows(context.sessions(), flow));
        change(FlowState.Failed, problem.toString());
        return Optional.of(retryable ? Outcome.OUT_OF_RETRIES : Outcome.FAILED);
    }

    /** Empty if the query reads more than tables, or reads through a policy. */
    private Optional<List<String>> inputVersions() {
        if (!readsOnlyTables() || flow.definition().replaceWhere() != null) {
            return Optional.empty();
        }
        SparkSession spark = context.sessions().of(flow.definition().scope());
        if (context.reads().isGuarded(spark, flow.query())) {
            return Optional.empty();
        }
        return Optional.of(flow.query().leaves().stream()
                .flatMap(input -> context.reads().locate(input).stream())
                .map(folder -> TableVersion.at(spark, folder)
                        .map(table -> table.id() + "@" + table.version())
                        .orElse(""))
                .toList());
    }

    private boolean readsOnlyTables() {
        return flow.query().sources().isEmpty();
    }

    private Duration interval() {
        return TriggerIntervals.of(flow.definition(), flow.target()).orElseGet(this::defaultInterval);
    }

    private Duration defaultInterval() {
        if (!flow.query().streams()) {
            return readsOnlyTables() ? TABLES_INTERVAL : FILES_INTERVAL;
        }
        return flow.query().leaves().stream()
                .filter(Input::streaming)
                .map(stream ->
                        stream.external().flatMap(Source::triggerInterval).orElse(STREAM_INTERVAL))
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    private boolean isStopped() {
        return stop.getCount() == 0 || context.isStopping();
    }

    private void pause(Duration time) {
        try {
            boolean unused = stop.await(time.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            stop.countDown();
        }
    }

    void change(FlowState state, @Nullable String message) {
        context.events().accept(new UpdateEvent.FlowChanged(flow.id(), state, message));
    }
}
