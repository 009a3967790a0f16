package dev.millrace.runner.update;

import dev.millrace.api.ExpectationSpec;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Graph;
import dev.millrace.runner.repair.Overrides;
import dev.millrace.runner.storage.TableName;
import java.util.List;

/** All that an update does to its tables before their flows run, apart from emptying them. */
record Repairs(UpdateContext context, Graph graph, Adoptions adoptions, Resets resets, Statements statements) {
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
                .forEach(rule -> tell(
                        Event.Acted.Action.QUARANTINE,
                        rule.dataset(),
                        "In this update, the rule %s of %s quarantines its violations."
                                .formatted(rule.name(), rule.dataset())));
        graph.flows().stream()
                .filter(this::backfills)
                .forEach(flow -> tell(
                        Event.Acted.Action.BACKFILL,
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
                .anyMatch(name -> Overrides.backfilled(
                                graph.flows().stream().map(FlowNode::definition).toList(), name)
                        .equals(flow.definition()));
    }

    private void tell(Event.Acted.Action action, TableName dataset, String message) {
        context.events().accept(new Event.Acted(action, dataset, message));
    }
}
