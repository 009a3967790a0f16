package dev.millrace.operator;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.millrace.api.Pipeline;
import dev.millrace.protocol.Json;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;

/** Lets tests write resources as users do, in YAML. */
public final class Manifests {
    private static final YAMLMapper YAML = new YAMLMapper();

    private Manifests() {}

    public static JsonNode tree(String yaml) {
        try {
            return YAML.readTree(yaml);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e);
        }
    }

    public static <T> T read(String yaml, Class<T> type) {
        return Json.MAPPER.convertValue(tree(yaml), type);
    }

    /** A Pipeline on the claim {@code lake} with one inline source, unless {@code fields} say otherwise. */
    public static Pipeline pipeline(String name, String fields) {
        var spec = ((ObjectNode) tree("{storage: {claimName: lake}, sources: [{sql: v1}]}"))
                .setAll((ObjectNode) tree("{" + fields + "}"));
        return read("{metadata: {name: '%s'}, spec: %s}".formatted(name, spec), Pipeline.class);
    }

    static void patchStatus(Resource<?> resource, String operations) {
        resource.subresource("status")
                .patch(PatchContext.of(PatchType.JSON), tree(operations).toString());
    }

    static void patch(Resource<?> resource, String operations) {
        resource.patch(PatchContext.of(PatchType.JSON), tree(operations).toString());
    }
}
