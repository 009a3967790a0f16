package dev.millrace.runner.repair;

import dev.millrace.api.ExpectationSpec.Action;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Place;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.definition.Definitions;
import dev.millrace.runner.definition.Findings;
import dev.millrace.runner.definition.FlowDefinition;
import dev.millrace.runner.definition.RuleDefinition;
import dev.millrace.runner.text.Suggestions;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** Changes the definitions for one update, as its quarantine and backfill ask. */
public final class Overrides {
    private Overrides() {}

    public static Definitions apply(UpdateRequest request, Definitions definitions, Findings findings) {
        UpdateRequest.Repairs repairs = request.selection().repairs();
        if (!findings.errors().isEmpty()) {
            return definitions;
        }
        List<RuleDefinition> rules = new ArrayList<>(definitions.rules());
        repairs.quarantine()
                .forEach(name -> findings.check(Place.of("the rules to quarantine"), () -> quarantine(rules, name)));
        List<FlowDefinition> flows = new ArrayList<>(definitions.flows());
        for (String name : repairs.backfill()) {
            findings.check(Place.of("the flows to backfill"), () -> {
                FlowDefinition flow = backfilled(definitions.flows(), name);
                if (request.configuration().isEmpty()) {
                    throw new ProblemException(
                            Reason.MissingParameter,
                            "The backfill of " + flow.key() + " has no range.",
                            "Give its parameters with --set (in a PipelineUpdate, spec.configuration).");
                }
                if (flow.mode() == FlowDefinition.Mode.ONCE
                        && flow.query() instanceof FlowDefinition.Sql sql
                        && request.configuration().values().stream()
                                .noneMatch(sql.text().text()::contains)) {
                    throw flow.invalid(
                            "has none of the update's parameters in its own query, by which its ranges are told apart",
                            "Write them there, and not in a view.");
                }
                flows.replaceAll(each ->
                        each.equals(flow) && flow.mode() == FlowDefinition.Mode.ONCE ? flow.asBackfill() : each);
            });
        }
        return new Definitions(
                definitions.datasets(),
                flows,
                rules,
                definitions.functions(),
                definitions.policies(),
                definitions.hooks(),
                definitions.broken());
    }

    /** Among the definitions as they are written, or as this class has changed them. */
    public static FlowDefinition backfilled(List<FlowDefinition> flows, String name) {
        return FlowNames.find(
                flows,
                name,
                flow -> flow.mode() == FlowDefinition.Mode.ONCE || flow.replaceWhere() != null,
                "ONCE or REPLACE WHERE flow");
    }

    private static void quarantine(List<RuleDefinition> rules, String name) {
        if (rules.stream().noneMatch(rule -> rule.name().equalsIgnoreCase(name))) {
            List<String> names =
                    rules.stream().map(RuleDefinition::name).distinct().toList();
            throw new ProblemException(
                    Reason.InvalidExpectation,
                    "The pipeline has no expectation " + name + ".",
                    Suggestions.orElse(
                            name,
                            names,
                            names.isEmpty()
                                    ? "It has none at all."
                                    : "It has " + StringUtils.abbreviate(String.join(", ", names), 300) + "."));
        }
        // A rule that only shares its name with one that fails updates keeps its action.
        boolean fails =
                rules.stream().anyMatch(rule -> rule.name().equalsIgnoreCase(name) && rule.action() == Action.Fail);
        rules.replaceAll(rule -> rule.name().equalsIgnoreCase(name) && (!fails || rule.action() == Action.Fail)
                ? new RuleDefinition(
                        rule.name(),
                        rule.datasets(),
                        rule.reach(),
                        rule.scope(),
                        rule.condition(),
                        Action.Quarantine,
                        rule.skippable(),
                        rule.place())
                : rule);
    }
}
