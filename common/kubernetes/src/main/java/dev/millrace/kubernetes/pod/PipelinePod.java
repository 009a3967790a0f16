package dev.millrace.kubernetes.pod;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.api.Api;
import dev.millrace.api.PipelineSpec;
import dev.millrace.api.SecretScope;
import dev.millrace.kubernetes.naming.Hashes;
import dev.millrace.protocol.DriverApi;
import dev.millrace.protocol.Json;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a pod in three layers: defaults that pass the restricted Pod Security level, then what the user wrote, then
 * what its maker depends on. The operator and the command share it, so that their pods reach the same data.
 */
public final class PipelinePod {
    /** The chart's account with the rights to start executors. */
    public static final String DRIVER_ACCOUNT = "millrace-driver";

    private static final long IMAGE_GROUP = 185;
    private static final long GRACE_SECONDS = 60;
    private static final String STORAGE_VOLUME = "millrace-lake";

    private final PipelineSpec spec;
    private final @Nullable String pullPolicy;

    public PipelinePod(PipelineSpec spec, @Nullable String pullPolicy) {
        this.spec = spec;
        this.pullPolicy = pullPolicy;
    }

    /** The one container of {@code essentials} is the main one, and has the last word on the arguments. */
    public Pod build(@Nullable ObjectNode ownTemplate, Pod essentials) {
        ObjectNode pod = asWritten(ownTemplate);
        Overlay.apply(pod, Json.MAPPER.valueToTree(essentials));
        try {
            var built = Json.MAPPER.treeToValue(pod, Pod.class);
            var main = built.getSpec().getContainers().get(0);
            main.setCommand(List.of());
            main.setArgs(essentials.getSpec().getContainers().get(0).getArgs());
            return built;
        } catch (JsonProcessingException e) {
            String cause = String.valueOf(e.getMessage()).strip().replaceAll("\\s+", " ");
            throw invalid("The Pipeline's pod fields do not make a pod: " + cause + (cause.endsWith(".") ? "" : "."));
        }
    }

    /** The first two layers. */
    ObjectNode asWritten(@Nullable ObjectNode ownTemplate) {
        ObjectNode pod = Json.MAPPER.valueToTree(defaults());
        Overlay.apply(pod, podFields());
        Stream.of(spec.compute().podTemplate(), ownTemplate)
                .filter(Objects::nonNull)
                .forEach(template -> Overlay.apply(pod, allowed(template)));
        return pod;
    }

    /** The service account that the Pipeline's drivers run as. */
    public static String driverAccount(PipelineSpec spec) {
        return Optional.ofNullable(spec.compute().podTemplate())
                .map(template -> template.at("/spec/serviceAccountName").textValue())
                .or(() -> Optional.ofNullable(spec.serviceAccountName()))
                .orElse(spec.compute().executors() == null ? "default" : DRIVER_ACCOUNT);
    }

    /** Mounts the Pipeline's claim, if it has one, and gives its volume. */
    public static Optional<Volume> mountStorage(PipelineSpec spec, ContainerBuilder container) {
        String claim = spec.storage().claimName();
        if (claim == null) {
            return Optional.empty();
        }
        container
                .addNewVolumeMount()
                .withName(STORAGE_VOLUME)
                .withMountPath(DriverApi.LAKE)
                .withSubPath(spec.storage().subPath())
                .endVolumeMount();
        return Optional.of(new VolumeBuilder()
                .withName(STORAGE_VOLUME)
                .withNewPersistentVolumeClaim(claim, null)
                .build());
    }

    /** The scopes that Spark's and Hadoop's settings refer to, which every pod that opens the storage needs. */
    public static List<SecretScope> scopesOfSettings(PipelineSpec spec) {
        return spec.secretScopes().stream()
                .filter(scope -> spec.configuration().entrySet().stream()
                        .anyMatch(setting -> setting.getKey().matches("(spark|fs)\\..*")
                                && setting.getValue().contains("{{secrets/" + scope.name() + "/")))
                .toList();
    }

    public static Volume mountScope(SecretScope scope, ContainerBuilder container) {
        return mountSecret(
                scope.secretRef() == null ? scope.name() : scope.secretRef().name(),
                "millrace-scope-" + Hashes.of(scope.name()),
                DriverApi.SECRET_SCOPES + "/" + scope.name(),
                container);
    }

    public static Volume mountSecret(String secret, String volume, String path, ContainerBuilder container) {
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
            // Endpoints' Services, NetworkPolicies and the operator select pods by these.
            if (metadata.get("labels") instanceof ObjectNode labels) {
                labels.properties().removeIf(label -> label.getKey().startsWith(Api.GROUP + "/"));
            }
        }
        // Where the operator's layer has an object or a list, it would silently replace anything else.
        JsonNode containers = copy.at("/spec/containers");
        if (!copy.valueStream().allMatch(JsonNode::isObject) || !(containers.isArray() || containers.isMissingNode())) {
            throw invalid("The metadata and spec of podTemplate must be objects, and its containers a list.");
        }
        return copy;
    }

    private static ProblemException invalid(String message) {
        return new ProblemException(
                Reason.InvalidDefinition,
                message,
                "Write env, envFrom, volumes, volumeMounts and podTemplate as in a Pod.");
    }

    /** The storage root as a pod reaches it. */
    public static String storage(PipelineSpec spec) {
        return Objects.requireNonNullElse(spec.storage().uri(), DriverApi.LAKE);
    }

    /** Whether all its containers have ended, sidecars too. */
    public static boolean isOver(Pod pod) {
        return pod.getStatus() != null
                && Stream.of("Succeeded", "Failed")
                        .anyMatch(phase -> phase.equals(pod.getStatus().getPhase()));
    }

    public static Optional<ContainerStatus> mainContainer(Pod pod) {
        return Stream.ofNullable(pod.getStatus())
                .flatMap(status -> status.getContainerStatuses().stream())
                .filter(container -> DriverApi.CONTAINER.equals(container.getName()))
                .findFirst();
    }
}
