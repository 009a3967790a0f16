package dev.millrace.runner.update;

import dev.millrace.report.FlowState;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.report.Technique;
import dev.millrace.runner.files.landing.Checksums;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Query;
import dev.millrace.runner.incremental.ViewRefresh;
import dev.millrace.runner.plan.Analysis;
import dev.millrace.runner.plan.FlowFolders;
import dev.millrace.runner.plan.FlowPlan;
import dev.millrace.runner.plan.MissingFiles;
import dev.millrace.runner.plan.NoNewSnapshot;
import dev.millrace.runner.quality.Counts;
import dev.millrace.runner.spark.Snapshots;
import dev.millrace.runner.spark.formats.FileFrames;
import dev.millrace.runner.spark.query.PinnedQuery;
import dev.millrace.runner.storage.Digest;
import dev.millrace.runner.table.Batch;
import dev.millrace.runner.table.Ledger;
import dev.millrace.runner.table.Overlap;
import dev.millrace.runner.table.Target;
import dev.millrace.runner.table.TargetState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.StructType;

/** Plans a flow against its sources as they are now, and runs it until it has caught up, is stopped or throws. */
final class FlowPass {
    private final UpdateContext context;
    private final Target target;
    private final FlowNode flow;
    private final SharedSource shared;
    private final Analysis analysis;
    private final MissingFiles missingFiles;
    private final BooleanSupplier stopped;
    private final Runnable onProgress;
    private final SparkSession spark;
    private List<Overlap> overlaps = List.of();

    FlowPass(UpdateContext context, UpdatePlan update, FlowNode flow, BooleanSupplier stopped, Runnable onProgress) {
        this.context = context;
        this.target = update.target(flow.target().name());
        this.flow = flow;
        this.shared = new SharedSource(context, update, flow);
        this.analysis = update.analysis();
        this.stopped = stopped;
        this.onProgress = onProgress;
        this.spark = context.sessions().of(flow.definition().scope());
        this.missingFiles = new MissingFiles(update.graph(), context.reads(), spark);
    }

    /** Returns whether another pass would do nothing, as long as the flow and its inputs stay the same. */
    boolean run(Trigger trigger) throws StreamingQueryException, TimeoutException {
        TargetState state = target.state(spark);
        Ledger ledger = state.ledger();
        if (flow.isOnce() && ledger.isFinished(flow)) {
            target.settle(spark);
            report(flow.definition().cdc() == null ? Technique.Append : Technique.Merge, ledger);
            return true;
        }
        if (flow.query().body() instanceof Query.Versions) {
            applySnapshots();
            return false;
        }
        overlaps = shared.begin(state);
        FlowPlan plan = prepare(ledger);
        if (!target.node().isStreamingTable()) {
            return refresh(plan, ledger)
                    && !plan.waitsForFiles()
                    && !target.node().dependsOnTime(flow);
        }
        Technique technique = switch (plan.mode()) {
            case APPEND -> Technique.Append;
            case MERGE -> Technique.Merge;
            case REPLACE_ALL, REPLACE_WHERE -> Technique.Recompute;
            case PATCH -> Technique.Incremental;
        };
        context.events().accept(new Event.FlowChanged(flow.id(), FlowState.Running, null));
        shared.noteQuery(plan.rows(), ledger);
        if (!plan.rows().isStreaming()) {
            writeWhole(plan, ledger, technique);
            return flow.isOnce() || (!target.node().dependsOnTime(flow) && PinnedQuery.isSteady(plan.rows()));
        }
        report(technique, ledger);
        try (Checkpointer checkpoints = new Checkpointer()) {
            // What a ONCE flow took ahead of the stream is in the source by now, so that check can end with this pass.
            Trigger bounded =
                    overlaps.stream().anyMatch(overlap -> overlap.since().isPresent())
                            ? Trigger.AvailableNow()
                            : trigger;
            stream(plan, bounded, technique, checkpoints, new FlowFolders(context.writer(), ledger.generation()));
        } finally {
            // A batch may have been committed just as the stream ended.
            report(technique, target.state(spark).ledger());
        }
        if (!stopped.getAsBoolean()) {
            shared.caughtUp(ledger);
        }
        return !plan.waitsForFiles();
    }

    private boolean refresh(FlowPlan plan, Ledger ledger) {
        context.events().accept(new Event.FlowChanged(flow.id(), FlowState.Running, null));
        ViewRefresh refresh = new ViewRefresh(
                target,
                context.writer(),
                plan.batch(ledger.batch(flow.key()) + 1, plan.rows()),
                plan.viewRules(),
                stopped);
        ViewRefresh.Result result = refresh.run();
        Optional.ofNullable(result.why())
                .ifPresent(why -> context.events().accept(new Event.Recomputed(flow.id(), why)));
        context.events().accept(new Event.FlowProgressed(flow.id(), result.technique(), result.counts()));
        onProgress.run();
        return refresh.isSteady();
    }

    /** One commit for each, until the source has no more. A flow that has never had one waits. */
    private void applySnapshots() {
        while (!stopped.getAsBoolean()) {
            target.settle(spark);
            Ledger ledger = target.state(spark).ledger();
            try {
                FlowPlan plan = prepare(ledger);
                context.events().accept(new Event.FlowChanged(flow.id(), FlowState.Running, null));
                writeWhole(plan, ledger, Technique.Merge);
            } catch (NoNewSnapshot e) {
                if (ledger.isBlank()) {
                    throw e;
                }
                report(Technique.Merge, ledger);
                return;
            }
        }
    }

    private FlowPlan prepare(Ledger ledger) {
        if (!target.node().isStreamingTable()) {
            return plan(ledger);
        }
        target.reserve(spark);
        // The validation has seen all the table's flows.
        List<StructType> expected =
                analysis.schema(flow.target().name()).stream().toList();
        if (ledger.isBlank() && !expected.isEmpty()) {
            // Readers can start on the empty table, even if this flow has to wait.
            target.prepare(spark, expected, Optional.empty());
        }
        FlowPlan plan = plan(ledger);
        analysis.checkColumns(target.node(), plan, target.state(spark));
        target.prepare(spark, List.of(plan.columns()), Optional.of(plan.rows().schema()));
        if (!plan.resumes()) {
            plan.startAfresh();
            plan = plan(ledger);
        }
        plan.adoptColumns();
        return plan;
    }

    private FlowPlan plan(Ledger ledger) {
        return context.planner()
                .plan(
                        spark,
                        target.node(),
                        flow,
                        ledger,
                        input -> context.reads().open(spark, input),
                        batch -> target.state(spark).ledger().batch(flow.key()) >= batch);
    }

    private void stream(FlowPlan plan, Trigger trigger, Technique technique, Executor checkpoints, FlowFolders folders)
            throws StreamingQueryException, TimeoutException {
        if (!new StreamRun(context, flow, stopped, onProgress)
                .run(plan, trigger, folders, batch -> progress(write(plan, batch, checkpoints), technique))) {
            return;
        }
        if (flow.isOnce() && plan.waitsForFiles()) {
            throw new ProblemException(
                    Reason.WaitingForFiles, "A file is still being written.", "The flow ends once it has read it.");
        } else if (flow.isOnce()) {
            if (target.state(spark).ledger().batch(flow.key()) < 0) {
                missingFiles.check(flow);
            }
            target.finish(spark, flow);
        }
    }

    /** A batch query of a streaming table. */
    private void writeWhole(FlowPlan plan, Ledger ledger, Technique technique) {
        missingFiles.check(plan);
        Batch batch = plan.batch(ledger.batch(flow.key()) + 1, plan.rows());
        Optional<String> planKey = planKey(plan, ledger);
        if (planKey.filter(ledger.marks()::containsKey).isPresent()) {
            target.finish(spark, flow);
            report(technique, ledger);
            return;
        } else if (flow.isOnce()) {
            new FlowFolders(context.writer(), ledger.generation())
                    .recordFilesTaken(
                            flow.key(),
                            new Checksums(FileFrames.hadoop(spark)).summed(PinnedQuery.filesOf(plan.rows())));
        }
        Map<String, Long> marks = planKey.map(key -> Map.of(key, 1L)).orElse(Map.of());
        progress(write(plan, batch.marked(version -> marks), Runnable::run), technique);
    }

    /** Code has no text that shows its range, and any setting may be part of it or not. Its plan tells. */
    private Optional<String> planKey(FlowPlan plan, Ledger ledger) {
        if (!flow.isOnce() || flow.query().isSql() || !PinnedQuery.isSteady(plan.rows())) {
            return Optional.empty();
        }
        PinnedQuery query = new PinnedQuery(plan.rows());
        return Optional.of(ledger.planKey(
                flow.definition(),
                Digest.of(List.of(
                        query.fingerprint(),
                        query.reads().stream().map(table -> table.latest().id()).toList(),
                        PinnedQuery.paths(plan.rows())))));
    }

    private Counts write(FlowPlan plan, Batch batch, Executor checkpoints) {
        shared.overtakeStreams();
        if (overlaps.isEmpty() || batch.id() <= target.state(spark).ledger().batch(flow.key())) {
            return target.write(batch, checkpoints);
        }
        try (Snapshots fixed = new Snapshots()) {
            Dataset<Row> rows = fixed.of(batch.rows());
            StructType schema = target.stored(spark).orElseThrow().schema();
            overlaps.forEach(overlap -> overlap.check(plan.rows(), rows, schema));
            return target.write(batch.of(rows), checkpoints);
        }
    }

    private void progress(Counts counts, Technique technique) {
        context.events().accept(new Event.FlowProgressed(flow.id(), technique, counts));
        onProgress.run();
    }

    private void report(Technique technique, Ledger ledger) {
        boolean worked = context.isContinuous()
                || ledger.hasWritten(flow.key(), context.request().id());
        context.events()
                .accept(new Event.FlowProgressed(
                        flow.id(),
                        worked ? technique : Technique.NoOp,
                        ledger.counts(flow.key(), context.request().id())));
    }
}
