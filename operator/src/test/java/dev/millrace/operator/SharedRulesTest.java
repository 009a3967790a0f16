package dev.millrace.operator;

import static dev.millrace.api.Condition.READY;
import static dev.millrace.api.Condition.STALLED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Condition;
import dev.millrace.api.Expectation;
import dev.millrace.api.ExpectationStatus;
import dev.millrace.api.ExpectationStatus.Match;
import dev.millrace.api.Pipeline;
import dev.millrace.report.FlowState;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SharedRulesTest extends OperatorCase {
    @Test
    void aRuleFollowsThePipelinesLabelsAndListsWhatItMatched() {
        create(rule("paid", "pipelineSelector: {matchLabels: {tier: gold}}"));
        apply("");
        assertThat(run(1).request.pipeline().expectations()).isEmpty();
        run(1).complete();
        awaitCondition(Expectation.class, "paid", READY, "Accepted");

        Manifests.patch(resource(Pipeline.class, "shop"), "[{op: add, path: /metadata/labels, value: {tier: gold}}]");
        assertThat(run(2).request.pipeline().expectations()).containsOnlyKeys("paid");
        run(2).complete(Reports.flow("orders", FlowState.Completed, 5, Reports.rule("paid", 5, 2)));
        eventually(() -> assertThat(matched(NAMESPACE))
                .singleElement()
                .extracting(Match::pipeline, Match::passed, Match::failed)
                .containsExactly("sales/shop", 5L, 2L));
        List<Match> before = matched(NAMESPACE);
        assertThat(before.get(0).datasets()).hasSize(1);

        restart();
        steadily(() -> assertThat(matched(NAMESPACE)).isEqualTo(before));
        edit(Expectation.class, "paid", "pipelineSelector", "{matchExpressions: [{key: tier, operator: Exists}]}");
        steadily(
                () -> assertThat(updates()).as("the same rule still selects it").hasSize(2));

        edit(Expectation.class, "paid", "pipelineSelector", "{matchLabels: {tier: tin}}");
        assertThat(run(3).request.pipeline().expectations()).isEmpty();
        eventually(() -> assertThat(matched(NAMESPACE)).isEmpty());
    }

    @Test
    void oneInTheOperatorsNamespaceSelectsNamespacesAndShowsWhereItFailed() {
        client.resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withName(NAMESPACE)
                        .addToLabels("env", "test")
                        .endMetadata()
                        .build())
                .create();
        client.resource(rule("paid", "pipelineSelector: {}, namespaceSelector: {matchLabels: {env: prod}}"))
                .inNamespace("millrace")
                .create();
        create(rule("bold", "pipelineSelector: {}, namespaceSelector: {}"));
        apply("");
        assertThat(run(1).request.pipeline().expectations()).isEmpty();
        run(1).complete();
        assertThat(awaitCondition(Expectation.class, "bold", STALLED, "InvalidExpectation"))
                .contains("operator's namespace");

        Manifests.patch(
                client.namespaces().withName(NAMESPACE), "[{op: add, path: /metadata/labels/env, value: prod}]");
        assertThat(run(2).request.pipeline().expectations()).containsOnlyKeys("millrace/paid");
        run(2).say(Reports.failed(new Problem(
                Reason.InvalidExpectation,
                "No column x.",
                "Use y.",
                new Place("spec.condition", 1, "Expectation/millrace/paid"))));

        eventually(() -> assertThat(status("millrace")
                        .condition(STALLED)
                        .map(Condition::message)
                        .orElse(""))
                .contains("In the Pipeline sales/shop: No column x."));
    }

    @Test
    void withWatchNamespacesOnlyANamespacesNameCanBeSelected() {
        restart(settings(IMAGE, 0, Set.of(NAMESPACE)));
        client.resource(rule("paid", "pipelineSelector: {}, namespaceSelector: {matchLabels: {env: prod}}"))
                .inNamespace("millrace")
                .create();
        client.resource(rule(
                        "named",
                        "pipelineSelector: {}, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: sales}}"))
                .inNamespace("millrace")
                .create();
        eventually(() -> assertThat(status("millrace").problem).asString().contains("watchNamespaces"));

        apply("");

        assertThat(run(1).request.pipeline().expectations()).containsOnlyKeys("millrace/named");
    }

    private static Expectation rule(String name, String selectors) {
        return Manifests.read(
                "{metadata: {name: %s}, spec: {%s, datasets: ['*'], condition: c}}".formatted(name, selectors),
                Expectation.class);
    }

    private ExpectationStatus status(String namespace) {
        return client.resources(Expectation.class)
                .inNamespace(namespace)
                .withName("paid")
                .require()
                .getStatus();
    }

    private List<Match> matched(String namespace) {
        return status(namespace).matched;
    }
}
