package dev.millrace.kubernetes.access;

import dev.millrace.api.Api;
import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributes;
import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributesBuilder;

/**
 * What kubectl would need in order to show the same thing.
 *
 * @param resource as a Role names it, such as pods/log
 * @param namespace empty for all, as is {@code name}
 */
public record Permission(String verb, String resource, String namespace, String name) {
    public static final String PIPELINES = "pipelines";
    /** No such subresource is served. It lets a Role grant a Pipeline's rows apart from the Pipeline. */
    public static final String TABLES = "pipelines/tables";

    public static final String UPDATES = "pipelineupdates";
    public static final String CONFIG_MAPS = "configmaps";
    public static final String LOGS = "pods/log";

    public static Permission get(String resource, String namespace, String name) {
        return new Permission("get", resource, namespace, name);
    }

    public static Permission list(String resource, String namespace) {
        return new Permission("list", resource, namespace, "");
    }

    ResourceAttributes attributes() {
        String[] parts = resource.split("/", 2);
        return new ResourceAttributesBuilder()
                .withVerb(verb)
                .withGroup(parts[0].equals(PIPELINES) || resource.equals(UPDATES) ? Api.GROUP : "")
                .withResource(parts[0])
                .withSubresource(parts.length > 1 ? parts[1] : "")
                .withNamespace(namespace)
                .withName(name)
                .build();
    }

    public String denial() {
        return "You may not %s %s in the namespace %s. Ask for a Role that allows it."
                .formatted(verb, resource, namespace);
    }
}
