package dev.millrace.operator.pod;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.api.GitSource;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineSpec;
import dev.millrace.api.PipelineUpdateSpec;
import dev.millrace.operator.cluster.Hashes;
import dev.millrace.operator.cluster.Labels;
import dev.millrace.operator.cluster.Texts;
import dev.millrace.operator.definition.DefinitionHash;
import dev.millrace.operator.definition.GitRevisions;
import dev.millrace.operator.settings.Settings;
import dev.millrace.protocol.DriverApi;
import dev.millrace.protocol.DriverSettings;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.TaskRequest;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarBuilder;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a Pipeline's pods in three layers: defaults that pass the restricted Pod Security level, then what the user
 * wrote, then what the operator depends on.
 */
public final class PodSpecs {
    /** The chart's account with the rights to start executors. */
    public static final String DRIVER_ACCOUNT = "millrace-driver";

    private static final long IMAGE_GROUP = 185;
    private static final long GRACE_SECONDS = 60;
    private static final String LAKE_VOLUME = "millrace-lake";

    private final Pipeline pipeline;
    private final PipelineSpec spec;
    private final String image;
    private final Settings settings;

    /** The spec and the image are those that the update has pinned, or else the Pipeline's present ones. */
    public PodSpecs(Pipeline pipeline, PipelineSpec spec, String image, Settings settings) {
        this.pipeline = pipeline;
        this.spec = spec;
        this.image = image;
        this.settings = settings;
    }

    public PodSpecs(Pipeline pipeline, Settings settings) {
        this(pipeline, pipeline.getSpec(), settings.imageOf(pipeline.getSpec()), settings);
    }

    public String computeHash(Map<String, String> overrides) {
        return DefinitionHash.ofCompute(spec, image, overrides);
    }

    public boolean isDevelopment() {
        return spec.development();
    }

    public Pod driver(String name, Role role, PipelineUpdateSpec update, String tokenSecret) {
        var size = spec.compute().driver();
        boolean reused = spec.development() && role == Role.DRIVER;
        var executors = update.validateOnly() && !reused ? null : executors(name, tokenSecret);
        int cores = Math.max(1, (int)
                Math.ceil(Quantity.getAmountInBytes(new Quantity(size.cpu())).doubleValue()));
        var driverSettings = new DriverSettings(
                pipeline.getMetadata().getNamespace(),
                name,
                reused,
                cores,
                spec.compute().sparkUI(),
                executors);
        var container = sized(size.cpu(), size.memory())
                .withArgs(DriverApi.DRIVER_COMMAND)
                .addToEnv(token(tokenSecret), json(DriverApi.SETTINGS, driverSettings))
                .addNewEnv()
                .withName(DriverApi.POD_IP)
                .withNewValueFrom()
                .withNewFieldRef("v1", "status.podIP")
                .endValueFrom()
                .endEnv()
                .addNewPort()
                .withName("driver")
                .withContainerPort(DriverApi.PORT)
                .endPort()
                // The probe only tells when the driver has started. After that the operator's own calls judge it.
                .withNewReadinessProbe()
                .withNewHttpGet()
                .withPath("/healthz")
                .withNewPort(DriverApi.PORT)
                .endHttpGet()
                .withPeriodSeconds(1)
                .withTimeoutSeconds(5)
                .withFailureThreshold(600)
                .endReadinessProbe();
        if (spec.compute().sparkUI()) {
            container
                    .addNewPort()
                    .withName("spark-ui")
                    .withContainerPort(DriverApi.SPARK_UI_PORT)
                    .endPort();
        }
        var metadata = metadata(role)
                .withName(name)
                .withOwnerReferences(Labels.owner(pipeline))
                .addToAnnotations(Labels.COMPUTE, computeHash(update.configuration()));
        var pod = layered(role, metadata, container, null);
        if (executors != null) {
            pod.getSpec().setAutomountServiceAccountToken(true);
            pod.getSpec()
                    .setServiceAccountName(requireNonNullElse(pod.getSpec().getServiceAccountName(), DRIVER_ACCOUNT));
        }
        return pod;
    }

    public Pod gitTask(String name) {
        var container = sized("100m", "512Mi")
                .withArgs(DriverApi.GIT_COMMAND)
                .addToEnv(json(DriverApi.TASK, task(GitRevisions.sources(spec))));
        return layered(
                Role.GIT,
                metadata(Role.GIT).withName(name).withOwnerReferences(Labels.owner(pipeline)),
                container,
                null);
    }

    /** It has no owner, since a foreground deletion of the Pipeline would remove it before it has run. */
    public Pod deleteTask(String name) {
        var size = spec.compute().driver();
        var container = sized(size.cpu(), size.memory())
                .withArgs(DriverApi.DELETE_COMMAND)
                .addToEnv(json(DriverApi.TASK, task(List.of())));
        return layered(Role.DELETE, metadata(Role.DELETE).withName(name), container, null);
    }

    /** The storage root as a pod reaches it. */
    public static String storage(PipelineSpec spec) {
        return requireNonNullElse(spec.storage().uri(), DriverApi.LAKE);
    }

    private TaskRequest task(List<GitSource> gitSources) {
        var metadata = pipeline.getMetadata();
        return new TaskRequest(
                metadata.getNamespace(),
                metadata.getName(),
                metadata.getUid(),
                storage(spec),
                spec.configuration(),
                gitSources);
    }

    private DriverSettings.@Nullable Executors executors(String driver, String tokenSecret) {
        var wanted = spec.compute().executors();
        if (wanted == null) {
            return null;
        }
        var template = layered(
                Role.EXECUTOR,
                metadata(Role.EXECUTOR).addToLabels(Labels.DRIVER, driver),
                new ContainerBuilder().addToEnv(token(tokenSecret)),
                wanted.podTemplate());
        return new DriverSettings.Executors(
                wanted.min(), wanted.max(), wanted.cpu(), mebibytes(wanted.memory()), template);
    }

    private Pod layered(
            Role role, ObjectMetaBuilder metadata, ContainerBuilder container, @Nullable ObjectNode ownTemplate) {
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
                    + Texts.sentence(e.getMessage().replaceAll("\\s+", " ")));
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
                .withImagePullPolicy(image.equals(settings.runnerImage()) ? settings.runnerPullPolicy() : null)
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
        if (copy.at("/spec/containers").isValueNode()
                || copy.at("/spec/containers").isObject()
                || copy.path("spec").isValueNode()) {
            throw invalid("podTemplate.spec must be a pod's spec, whose containers are a list.");
        }
        return copy;
    }

    private Pod essentials(Role role, ObjectMetaBuilder metadata, ContainerBuilder container) {
        var volumes = new ArrayList<io.fabric8.kubernetes.api.model.Volume>();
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
            String volume = "millrace-git-" + Hashes.of(secret);
            volumes.add(new VolumeBuilder()
                    .withName(volume)
                    .withNewSecret()
                    .withSecretName(secret)
                    .endSecret()
                    .build());
            container
                    .addNewVolumeMount()
                    .withName(volume)
                    .withMountPath(DriverApi.GIT_SECRETS + "/" + secret)
                    .withReadOnly(true)
                    .endVolumeMount();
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

    private ObjectMetaBuilder metadata(Role role) {
        return Labels.within(pipeline).addToLabels(Labels.ROLE, role.label());
    }

    private static ContainerBuilder sized(String cpu, String memory) {
        return new ContainerBuilder()
                .withNewResources()
                .addToRequests("cpu", new Quantity(cpu))
                .addToRequests("memory", new Quantity(memory))
                .addToLimits("memory", new Quantity(memory))
                .endResources()
                .addToEnv(new EnvVar(DriverApi.MEMORY_MIB, Long.toString(mebibytes(memory)), null));
    }

    private static long mebibytes(String memory) {
        return Quantity.getAmountInBytes(new Quantity(memory)).longValue() >> 20;
    }

    private static EnvVar token(String secret) {
        return new EnvVarBuilder()
                .withName(DriverApi.TOKEN)
                .withNewValueFrom()
                .withNewSecretKeyRef(Tokens.SECRET_KEY, secret, null)
                .endValueFrom()
                .build();
    }

    /** The kubelet would expand $(NAME) in the user's text, and turns $$ into $. */
    private static EnvVar json(String name, Object value) {
        return new EnvVar(name, Json.MAPPER.valueToTree(value).toString().replace("$", "$$"), null);
    }

    private static ProblemException invalid(String message) {
        return new ProblemException(
                Reason.InvalidDefinition,
                message,
                "Write env, envFrom, volumes, volumeMounts and podTemplate as in a Pod.");
    }
}
