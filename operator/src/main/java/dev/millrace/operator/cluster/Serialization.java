package dev.millrace.operator.cluster;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.millrace.api.Expectation;
import dev.millrace.api.Flow;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.protocol.Json;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;

/** How the operator reads and writes Kubernetes objects. */
public final class Serialization {
    /** As maps they outweigh the rest of an object. The API server keeps them when a write leaves them out. */
    @JsonIgnoreProperties("managedFields")
    private interface WithoutManagedFields {}

    private Serialization() {}

    /** With the protocol's JSON rules, a status written by a later release cannot stop the watches. */
    public static KubernetesSerialization create() {
        var serialization = new KubernetesSerialization(
                Json.MAPPER.copy().addMixIn(ObjectMeta.class, WithoutManagedFields.class), true);
        // A watch would read a kind that it does not know as maps first, and then convert it.
        List.of(Pipeline.class, Flow.class, Expectation.class, PipelineUpdate.class)
                .forEach(serialization::registerKubernetesResource);
        return serialization;
    }
}
