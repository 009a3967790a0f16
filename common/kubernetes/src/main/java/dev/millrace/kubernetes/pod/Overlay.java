package dev.millrace.kubernetes.pod;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.Set;

/** Lays one pod's JSON over another's. */
final class Overlay {
    /** Lists whose items are matched by a field. */
    private static final Map<String, String> KEYS = Map.of(
            "containers",
            "name",
            "initContainers",
            "name",
            "volumes",
            "name",
            "env",
            "name",
            "ports",
            "containerPort",
            "volumeMounts",
            "mountPath");

    /** Items that are replaced whole, since a mix of two sources would be invalid. */
    private static final Set<String> WHOLE = Set.of("env", "volumes", "volumeMounts", "readinessProbe");

    private static final Set<String> APPENDED = Set.of("envFrom", "tolerations", "imagePullSecrets");

    private Overlay() {}

    static ObjectNode apply(ObjectNode base, JsonNode top) {
        for (var field : top.properties()) {
            String name = field.getKey();
            JsonNode below = base.path(name);
            JsonNode above = field.getValue().deepCopy();
            if (below instanceof ObjectNode object && above.isObject() && !WHOLE.contains(name)) {
                apply(object, above);
            } else if (below instanceof ArrayNode list
                    && above.isArray()
                    && (KEYS.containsKey(name) || APPENDED.contains(name))) {
                above.forEach(item -> add(list, name, item));
            } else {
                base.set(name, above);
            }
        }
        return base;
    }

    private static void add(ArrayNode list, String name, JsonNode item) {
        String key = KEYS.get(name);
        for (int i = 0; key != null && i < list.size(); i++) {
            if (list.get(i) instanceof ObjectNode existing && existing.path(key).equals(item.path(key))) {
                list.set(i, WHOLE.contains(name) ? item : apply(existing, item));
                return;
            }
        }
        list.add(item);
    }
}
