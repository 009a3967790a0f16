package dev.millrace.operator.pod;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.api.PipelineSpec;
import dev.millrace.api.SecretScope;
import dev.millrace.operator.cluster.Hashes;
import dev.millrace.operator.cluster.Texts;
import dev.millrace.operator.definition.GitRevisions;
import dev.millrace.protocol.DriverApi;
import dev.millrace.protocol.Json;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a pod in three layers: defaults that pass the restricted Pod Security level, then what the user wrote, then
 * what the operator depends on.
 */
final class PodLayers {
    private static final long IMAGE_GROUP = 185;
    private static final long GRACE_SECONDS = 60;
    private static final String LAKE_VOLUME = "millrace-lake";

    private final PipelineSpec spec;
    private final String image;
    private final @Nullable String pullPolicy;

    PodLayers(PipelineSpec spec, String image, @Nullable String pullPolicy) {
        this.spec = spec;
        this.image = image;
        this.pullPolicy = pullPolicy;
    }

    Pod build(Role role, ObjectMetaBuilder metadata, ContainerBuilder container, @Nullable ObjectNode ownTemplate) {
        ObjectNode pod = Json.MAPPER.valueToTree(defaults());
        Overlay.apply(pod, podFields());
        Stream.of(spec.compute().podTemplate(), ownTemplate)
                .filter(Objects::nonNull)
                .forEach(template -> Overlay.apply(pod, allowed(template)));
        Overlay.apply(pod, Json.MAPPER.valueToTree(essentials(role, metadata, container)));
        try {
            var built = Json.MAPPER.treeToValue(pod, Pod.class);
            var main = built.getSpec().getContainers().get(0);
            main.setCommand(List.of());
            main.setArgs(container.getArgs());
            return built;
        } catch (JsonProcessingException e) {
            throw invalid("The Pipeline's pod fields do not make a pod: "
                    + Texts.sentence(e.getMessage()).replaceAll("\\s+", " "));
        }
    }

    private Pod defaults() {
        return new PodBuilder()
                .withNewSpec()
                .withServiceAccountName(spec.serviceAccountName())
                .withAutomountServiceAccountToken(false)
                .withEnableServiceLinks(false)
                .withTerminationGracePeriodSeconds(GRACE_SECONDS)
                .withNewSecurityContext()
                .withRunAsNonRoot(true)
                .withFsGroup(IMAGE_GROUP)
                .withFsGroupChangePolicy("OnRootMismatch")
                .withNewSeccompProfile()
                .withType("RuntimeDefault")
                .endSeccompProfile()
                .endSecurityContext()
                .addNewContainer()
                .withName(DriverApi.CONTAINER)
                .withImagePullPolicy(pullPolicy)
                .withNewSecurityContext()
                .withAllowPrivilegeEscalation(false)
                .withNewCapabilities()
                .withDrop("ALL")
                .endCapabilities()
                .endSecurityContext()
                .endContainer()
                .endSpec()
                .build();
    }

    private JsonNode podFields() {
        var container = Map.of(
                "name",
                DriverApi.CONTAINER,
                "env",
                spec.env(),
                "envFrom",
                spec.envFrom(),
                "volumeMounts",
                spec.volumeMounts());
        return Json.MAPPER.valueToTree(
                Map.of("spec", Map.of("volumes", spec.volumes(), "containers", List.of(container))));
    }

    /** A name, a namespace, an owner or a finalizer would let a template reach past its own pod. */
    private static ObjectNode allowed(ObjectNode template) {
        var unknown = template.deepCopy().remove(List.of("metadata", "spec"));
        if (!unknown.isEmpty()) {
            throw invalid(
                    "podTemplate has the field " + unknown.fieldNames().next() + ", but takes only metadata and spec.");
        }
        var copy = template.deepCopy();
        if (copy.get("metadata") instanceof ObjectNode metadata) {
            metadata.retain("labels", "annotations");
        }
        // Where the operator's layer has an object or a list, it would silently replace anything else.
        JsonNode containers = copy.at("/spec/containers");
        if (!copy.valueStream().allMatch(JsonNode::isObject) || !(containers.isArray() || containers.isMissingNode())) {
            throw invalid("The metadata and spec of podTemplate must be objects, and its containers a list.");
        }
        return copy;
    }

    private Pod essentials(Role role, ObjectMetaBuilder metadata, ContainerBuilder container) {
        var volumes = new ArrayList<Volume>();
        String claim = spec.storage().claimName();
        // A look at Git needs no data, and a claim that only one node can mount would keep it from starting.
        if (claim != null && role != Role.GIT) {
            volumes.add(new VolumeBuilder()
                    .withName(LAKE_VOLUME)
                    .withNewPersistentVolumeClaim(claim, null)
                    .build());
            container
                    .addNewVolumeMount()
                    .withName(LAKE_VOLUME)
                    .withMountPath(DriverApi.LAKE)
                    .withSubPath(spec.storage().subPath())
                    .endVolumeMount();
        }
        for (String secret :
                role == Role.EXECUTOR || role == Role.DELETE ? List.<String>of() : GitRevisions.secrets(spec)) {
            volumes.add(mount(
                    secret, "millrace-git-" + Hashes.of(secret), DriverApi.GIT_SECRETS + "/" + secret, container));
        }
        for (SecretScope scope : role == Role.EXECUTOR || role == Role.DELETE || role == Role.GIT
                ? List.<SecretScope>of()
                : spec.secretScopes()) {
            String secret =
                    scope.secretRef() == null ? scope.name() : scope.secretRef().name();
            volumes.add(mount(
                    secret,
                    "millrace-scope-" + Hashes.of(scope.name()),
                    DriverApi.SECRET_SCOPES + "/" + scope.name(),
                    container));
        }
        // The other policy would copy the end of the log, which may hold row values, into the pod's status.
        container
                .withName(DriverApi.CONTAINER)
                .withImage(image)
                .withTerminationMessagePolicy("File")
                .withTerminationMessagePath("/dev/termination-log");
        return new PodBuilder()
                .withMetadata(metadata.build())
                .withNewSpec()
                .withRestartPolicy("Never")
                .withVolumes(volumes)
                .withContainers(container.build())
                .endSpec()
                .build();
    }

    private static Volume mount(String secret, String volume, String path, ContainerBuilder container) {
        container
                .addNewVolumeMount()
                .withName(volume)
                .withMountPath(path)
                .withReadOnly(true)
                .endVolumeMount();
        return new VolumeBuilder()
                .withName(volume)
                .withNewSecret()
                .withSecretName(secret)
                .endSecret()
                .build();
    }

    private static ProblemException invalid(String message) {
        return new ProblemException(
                Reason.InvalidDefinition,
                message,
                "Write env, envFrom, volumes, volumeMounts and podTemplate as in a Pod.");
    }
}
