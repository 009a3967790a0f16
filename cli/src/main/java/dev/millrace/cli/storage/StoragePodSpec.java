package dev.millrace.cli.storage;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.api.Api;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineSpec;
import dev.millrace.cli.cluster.Updates;
import dev.millrace.kubernetes.naming.Labels;
import dev.millrace.kubernetes.pod.PipelinePod;
import dev.millrace.protocol.DriverApi;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Volume;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** A pod that reaches storage as the Pipeline's driver does, and only waits for a command. */
final class StoragePodSpec {
    /** In place of a role, by which the operator would take the pod for one of its own, and remove it. */
    static final String LABEL = Api.GROUP + "/command";

    private StoragePodSpec() {}

    static Pod of(Pipeline pipeline, String image, boolean needsSpark, Duration lifetime) {
        PipelineSpec spec = pipeline.getSpec();
        Quantity memory = new Quantity(needsSpark ? spec.compute().driver().memory() : "512Mi");
        ContainerBuilder container = new ContainerBuilder()
                .withName(DriverApi.CONTAINER)
                .withImage(image)
                .withArgs("sleep", String.valueOf(lifetime.toSeconds()))
                .withNewResources()
                .addToRequests(
                        "cpu", new Quantity(needsSpark ? spec.compute().driver().cpu() : "100m"))
                .addToRequests("memory", memory)
                .addToLimits("memory", memory)
                .endResources();
        List<Volume> claim = PipelinePod.mountStorage(spec, container).stream().toList();
        var volumes = new ArrayList<>(claim);
        PipelinePod.scopesOfSettings(spec).forEach(scope -> volumes.add(PipelinePod.mountScope(scope, container)));
        String prefix = StringUtils.left(pipeline.getMetadata().getName(), 40).replace('.', '-') + "-command-";
        Pod pod = new PipelinePod(spec, null)
                .build(
                        null,
                        new PodBuilder()
                                .withMetadata(Updates.childOf(pipeline, prefix)
                                        .addToLabels(LABEL, "true")
                                        .build())
                                .withNewSpec()
                                .withRestartPolicy("Never")
                                .withActiveDeadlineSeconds(lifetime.toSeconds())
                                .withTerminationGracePeriodSeconds(1L)
                                .withVolumes(volumes)
                                .withContainers(container.build())
                                .endSpec()
                                .build());
        Container main = pod.getSpec().getContainers().get(0);
        // A template's probes are meant for a driver.
        main.setLivenessProbe(null);
        main.setReadinessProbe(null);
        main.setStartupProbe(null);
        if (spec.compute().executors() != null && pod.getSpec().getServiceAccountName() == null) {
            pod.getSpec().setServiceAccountName(PipelinePod.DRIVER_ACCOUNT);
        }
        if (!claim.isEmpty()) {
            preferDriversNode(pod.getSpec(), pipeline);
        }
        return pod;
    }

    /** While a driver runs, a ReadWriteOnce claim can be mounted only on its node. */
    private static void preferDriversNode(PodSpec pod, Pipeline pipeline) {
        pod.setAffinity(new AffinityBuilder(requireNonNullElse(pod.getAffinity(), new Affinity()))
                .editOrNewPodAffinity()
                .addNewPreferredDuringSchedulingIgnoredDuringExecution()
                .withWeight(100)
                .withNewPodAffinityTerm()
                .withTopologyKey("kubernetes.io/hostname")
                .withNewLabelSelector()
                .addToMatchLabels(Updates.labelOf(pipeline))
                .addToMatchLabels(Labels.ROLE, "driver")
                .endLabelSelector()
                .endPodAffinityTerm()
                .endPreferredDuringSchedulingIgnoredDuringExecution()
                .endPodAffinity()
                .build());
    }
}
