package dev.millrace.operator.definition;

import dev.millrace.api.Expectation;
import dev.millrace.api.Pipeline;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.operator.settings.Settings;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.api.model.Namespace;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says which Pipelines each Expectation with a pipelineSelector guards. */
public record SharedRules(Cluster cluster, Settings settings) {
    private static final String NAME_LABEL = "kubernetes.io/metadata.name";

    /** By the names that they have in the Pipeline's definition. */
    public Map<String, Expectation> of(Pipeline pipeline) {
        String namespace = pipeline.getMetadata().getNamespace();
        return Stream.of(namespace, settings.namespace())
                .distinct()
                .flatMap(each -> cluster.selectingIn(each).stream())
                .filter(rule -> selects(rule, pipeline))
                .collect(Collectors.toMap(
                        rule -> (rule.getMetadata().getNamespace().equals(namespace) ? "" : settings.namespace() + "/")
                                + Names.of(rule),
                        rule -> rule));
    }

    public boolean selects(Expectation rule, Pipeline pipeline) {
        var spec = rule.getSpec();
        String namespace = pipeline.getMetadata().getNamespace();
        return spec.pipelineSelector() != null
                && !rule.isMarkedForDeletion()
                && problem(rule).isEmpty()
                && spec.pipelineSelector().matches(pipeline.getMetadata().getLabels())
                && (spec.namespaceSelector() == null
                        ? namespace.equals(rule.getMetadata().getNamespace())
                        : spec.namespaceSelector().matches(labelsOf(namespace)));
    }

    /** Why it guards nothing. */
    public Optional<Problem> problem(Expectation rule) {
        var namespaces = rule.getSpec().namespaceSelector();
        if (namespaces != null && !rule.getMetadata().getNamespace().equals(settings.namespace())) {
            return invalid(
                    "Only an Expectation in the operator's namespace may select namespaces.",
                    "Remove namespaceSelector, or move it to " + settings.namespace() + ".");
        } else if (namespaces != null && !seesNamespaces() && !namespaces.keys().allMatch(NAME_LABEL::equals)) {
            return invalid(
                    "With watchNamespaces, the operator may not read the labels of namespaces.",
                    "Select them by the label " + NAME_LABEL + " alone.");
        }
        return Optional.empty();
    }

    private Map<String, String> labelsOf(String namespace) {
        var labels = new HashMap<>(Map.of(NAME_LABEL, namespace));
        if (seesNamespaces()) {
            cluster.find(Namespace.class, new ResourceID(namespace))
                    .ifPresent(found -> labels.putAll(found.getMetadata().getLabels()));
        }
        return labels;
    }

    private boolean seesNamespaces() {
        return settings.watchNamespaces().isEmpty();
    }

    private static Optional<Problem> invalid(String message, String remedy) {
        return Optional.of(new Problem(Reason.InvalidExpectation, message, remedy, Place.of("spec.namespaceSelector")));
    }
}
