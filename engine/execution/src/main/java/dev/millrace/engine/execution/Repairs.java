package dev.millrace.engine.execution;

import dev.millrace.api.ExpectationSpec;
import dev.millrace.engine.execution.repair.DefinitionOverrides;
import dev.millrace.engine.flows.UpdateContext;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.observability.UpdateEvent;
import java.util.List;

/** All that an update does to its tables before their flows run, apart from emptying them. */
record Repairs(UpdateContext context, Graph graph, Adoptions adoptions, CheckpointResets resets, DmlRunner statements) {
    /** Before all else, since nothing can be done to a table that is not the pipeline's. A refusal comes before any write. */
    void adopt(UpdatePlan plan) {
        statements.checkStreams(plan);
        adoptions.run(graph, plan.analysis());
    }

    void run(UpdatePlan plan) {
        resets.run();
        statements.run(plan);
        List<String> quarantined = context.request().selection().repairs().quarantine();
        graph.tables().stream()
                .flatMap(table -> table.flows().stream().flatMap(flow -> table.rulesOf(flow).stream()))
                .distinct()
                .filter(rule -> rule.action() == ExpectationSpec.Action.Quarantine
                        && quarantined.stream().anyMatch(rule.name()::equalsIgnoreCase))
                .forEach(rule -> report(
                        UpdateEvent.Acted.Action.QUARANTINE,
                        rule.dataset(),
                        "In this update, the rule %s of %s quarantines its violations."
                                .formatted(rule.name(), rule.dataset())));
        graph.flows().stream()
                .filter(this::backfills)
                .forEach(flow -> report(
                        UpdateEvent.Acted.Action.BACKFILL,
                        flow.target().name(),
                        flow.isOnce()
                                        && plan.target(flow.target().name())
                                                .state(context.spark())
                                                .ledger()
                                                .isFinished(flow)
                                ? "The flow %s has already taken this range."
                                        .formatted(flow.definition().declaredKey())
                                : "The flow %s runs as a backfill."
                                        .formatted(flow.definition().declaredKey())));
    }

    boolean backfills(FlowNode flow) {
        return context.request().selection().repairs().backfill().stream()
                .anyMatch(name -> DefinitionOverrides.backfilled(
                                graph.flows().stream().map(FlowNode::definition).toList(), name)
                        .equals(flow.definition()));
    }

    private void report(UpdateEvent.Acted.Action action, TableName dataset, String message) {
        context.events().accept(new UpdateEvent.Acted(action, dataset, message));
    }
}
