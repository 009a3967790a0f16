package dev.millrace.operator.definition;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.api.ExpectationSpec;
import dev.millrace.api.FlowSpec;
import dev.millrace.api.PipelineSpec;
import dev.millrace.kubernetes.naming.Hashes;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.StaticSettings;
import java.util.List;
import java.util.Map;

/**
 * Identifies what an update would run, and on what. A new hash starts an update, so a release of the operator must not
 * change the hash of an unchanged Pipeline: fields that are empty or false are left out, as a new field would be.
 */
public final class DefinitionHash {
    private static final List<String> WHEN_TO_RUN = List.of(
            "schedule",
            "after",
            "requires",
            "suspend",
            "runOnChange",
            "timeout",
            "retries",
            "historyLimit",
            "notifications",
            "deletionPolicy");
    private static final List<String> POD_FIELDS = List.of(
            "storage",
            "development",
            "serviceAccountName",
            "secretScopes",
            "env",
            "envFrom",
            "volumes",
            "volumeMounts",
            "compute");

    private DefinitionHash() {}

    public static String of(
            PipelineSpec spec,
            Map<String, String> configMapDigests,
            Map<String, FlowSpec> flows,
            Map<String, ExpectationSpec> expectations,
            List<String> gitCommits) {
        JsonNode parts =
                Json.MAPPER.valueToTree(List.of(whatToRun(spec), configMapDigests, flows, expectations, gitCommits));
        // The driver takes the same rows however they are served.
        parts.get(2).forEach(flow -> {
            if (flow.get("push") instanceof ObjectNode push) {
                push.retain("schema");
            }
        });
        // Which other Pipelines a rule selects is nothing to this one.
        parts.get(3).forEach(rule -> ((ObjectNode) rule).remove(List.of("pipelineSelector", "namespaceSelector")));
        return Hashes.of(withoutBlanks(parts));
    }

    /** Identifies all that is fixed once a driver has started. A driver can take any update with the same hash. */
    public static String ofCompute(PipelineSpec spec, String image, Map<String, String> overrides) {
        var fixedSettings = spec.configurationWith(overrides);
        fixedSettings.keySet().removeIf(key -> !StaticSettings.contains(key));
        JsonNode parts = Json.MAPPER.valueToTree(
                List.of(whatToRun(spec).retain(POD_FIELDS), image, fixedSettings, GitRevisions.secrets(spec)));
        return Hashes.of(withoutBlanks(parts));
    }

    private static ObjectNode whatToRun(PipelineSpec spec) {
        ObjectNode tree = Json.MAPPER.valueToTree(spec);
        tree.remove(WHEN_TO_RUN);
        tree.withObjectProperty("compute").remove(List.of("idleTimeout", "startTimeout"));
        tree.path("sources").findParents("interval").forEach(git -> ((ObjectNode) git).remove("interval"));
        return tree;
    }

    /** Leaves pod templates alone, where {@code false} and <code>{}</code> mean something. */
    private static JsonNode withoutBlanks(JsonNode node) {
        if (node instanceof ObjectNode object) {
            object.properties()
                    .removeIf(
                            field -> !field.getKey().equals("podTemplate") && isBlank(withoutBlanks(field.getValue())));
        } else {
            node.forEach(DefinitionHash::withoutBlanks);
        }
        return node;
    }

    private static boolean isBlank(JsonNode node) {
        return (node.isContainerNode() && node.isEmpty()) || (node.isBoolean() && !node.booleanValue());
    }
}
