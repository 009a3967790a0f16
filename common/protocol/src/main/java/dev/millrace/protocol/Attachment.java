package dev.millrace.protocol;

import com.fasterxml.jackson.core.type.TypeReference;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Map;

/**
 * What a driver knows and status does not hold. The operator fetches it from {@code /v1/updates/{id}/<name>} and keeps it
 * in a ConfigMap, for the console and the command.
 */
public record Attachment<T>(String name, TypeReference<T> type) {
    /** Belongs to a Pipeline, and is that of its last valid definition. */
    public static final Attachment<PipelineGraph> GRAPH = new Attachment<>("graph", new TypeReference<>() {});

    /** Belongs to a PipelineUpdate that has problems. */
    public static final Attachment<List<Excerpt>> EXCERPTS = new Attachment<>("excerpts", new TypeReference<>() {});

    /** The most JSON that is read. */
    public static final int MAX_BYTES = 16 << 20;

    public String configMapName(HasMetadata owner) {
        return "millrace-" + name + "-" + owner.getMetadata().getUid();
    }

    public Map<String, String> toBinaryData(T value) {
        return Map.of(key(), PackedJson.pack(value));
    }

    public T fromBinaryData(Map<String, String> data) {
        return PackedJson.unpack(data.getOrDefault(key(), ""), type, MAX_BYTES);
    }

    private String key() {
        return name + ".json.gz";
    }
}
