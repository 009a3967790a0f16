package dev.millrace.engine.execution;

import com.google.common.collect.Lists;
import dev.millrace.api.PipelineSpec;
import dev.millrace.engine.flows.UpdateContext;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.planning.FlowFolders;
import dev.millrace.engine.planning.StatementCommits;
import dev.millrace.engine.spark.Threads;
import dev.millrace.engine.table.Ledger;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Runs the streams between the tables that statements are about to change. A stream passes over a statement on its source and still
 * reads the commits before it, which would bring the old rows into the next table after that one's statement.
 */
record StreamCatchUp(UpdateContext context, UpdatePlan plan) {
    /** Throws if one of them cannot catch up, unless the update is stopping. */
    void between(Set<TableName> edited) {
        forEachBehind(edited, this::run);
    }

    /** Throws, before anything is written, if one of them is not able to run first. */
    void check(Set<TableName> edited) {
        forEachBehind(edited, flow -> {
            if (!plan.refresh().emptied().contains(flow.target().name())
                    && !context.storage().pending().restarts().contains(flow.id())) {
                requireRunnable(flow);
            }
        });
    }

    private void forEachBehind(Set<TableName> edited, Consumer<FlowNode> action) {
        List<TableNode> tables = plan.graph().tables();
        Set<TableName> leadThere = new HashSet<>(edited);
        for (TableNode table : Lists.reverse(tables)) {
            if (leadThere.contains(table.name())) {
                table.flows().forEach(flow -> leadThere.addAll(flow.streamedUpstream()));
            }
        }
        Set<TableName> reached = new HashSet<>(edited);
        for (TableNode table : tables) {
            for (FlowNode flow : table.flows()) {
                if (leadThere.contains(table.name()) && !Collections.disjoint(flow.streamedUpstream(), reached)) {
                    reached.add(table.name());
                    if (isBehind(flow)) {
                        action.accept(flow);
                    }
                }
            }
        }
    }

    private boolean isBehind(FlowNode flow) {
        Ledger ledger = plan.target(flow.target().name()).state(context.spark()).ledger();
        FlowFolders folders = new FlowFolders(context.storage(), ledger.generation());
        return !ledger.isFinished(flow) && new StatementCommits(context.spark(), folders, flow).isBehind();
    }

    private void requireRunnable(FlowNode flow) {
        if (flow.definition().suspended() || !plan.runs(flow)) {
            throw refusal(flow, "this update does not run it", "Run it first, or in this update.");
        }
        Set<TableName> lookups = new TreeSet<>(flow.upstream());
        lookups.removeAll(flow.streamedUpstream());
        // A continuous stream always takes its lookups as they are.
        if (context.spec().mode() == PipelineSpec.Mode.Continuous) {
            lookups.retainAll(plan.refresh().emptied());
        }
        if (!lookups.isEmpty()) {
            throw refusal(flow, "it has to wait for " + lookups, "Run an update without statements first.");
        }
    }

    private void run(FlowNode flow) {
        requireRunnable(flow);
        FlowRun.Outcome outcome = CompletableFuture.supplyAsync(
                        new FlowRun(context, plan, flow)::catchUp, work -> Threads.start(flow.key(), work))
                .join();
        if (outcome != FlowRun.Outcome.CAUGHT_UP && !context.isStopping()) {
            throw refusal(
                    flow,
                    "it could not catch up",
                    "Get it past them in the same update, with --quarantine or --reset-checkpoint; or change only its"
                            + " source for now.");
        }
    }

    private static ProblemException refusal(FlowNode flow, String why, String remedy) {
        return new ProblemException(
                Reason.InvalidQuery,
                "No statement has run: the flow %s has yet to read rows that would undo them, and %s."
                        .formatted(flow.key(), why),
                remedy);
    }
}
