package dev.millrace.protocol;

import dev.millrace.api.FlowSpec;
import dev.millrace.api.PipelineSpec;
import dev.millrace.api.PushSpec;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What a push endpoint serves. It leaves out all else of the pipeline, so that other edits restart no endpoint pod.
 *
 * @param catalog with {@code schema}, the defaults for names
 */
public record EndpointSettings(
        String namespace,
        String pipeline,
        String storage,
        String catalog,
        String schema,
        Map<String, String> configuration,
        List<Table> tables) {

    /**
     * What one Flow says, with its parameters not yet filled in.
     *
     * @param columnsField the field of the Flow that {@code columns} comes from
     */
    public record Table(String flow, String name, String columns, String columnsField, PushSpec.Token token) {
        public static Table of(String flow, FlowSpec spec) {
            PushSpec push = Objects.requireNonNull(spec.push());
            String own = push.schema();
            return new Table(
                    flow,
                    spec.target().name(),
                    own != null ? own : Objects.requireNonNullElse(spec.target().schema(), ""),
                    own != null ? "spec.push.schema" : "spec.target.schema",
                    push.tokenSecretRef());
        }
    }

    /** For those of the Flows that have push. */
    public static EndpointSettings of(
            String namespace,
            String pipeline,
            String storage,
            PipelineSpec spec,
            Map<String, String> configuration,
            Map<String, FlowSpec> flows) {
        return new EndpointSettings(
                namespace,
                pipeline,
                storage,
                spec.catalog(),
                spec.schema(),
                configuration,
                flows.entrySet().stream()
                        .filter(flow -> flow.getValue().push() != null)
                        .map(flow -> Table.of(flow.getKey(), flow.getValue()))
                        .toList());
    }
}
