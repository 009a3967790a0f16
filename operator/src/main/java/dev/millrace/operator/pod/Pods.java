package dev.millrace.operator.pod;

import dev.millrace.api.Pipeline;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.operator.cluster.Labels;
import dev.millrace.operator.cluster.Names;
import dev.millrace.report.Problem;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.FieldValidateable.Validation;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads and writes of a Pipeline's pods. */
public final class Pods {
    private static final Set<String> SETUP_FAILURES =
            Set.of("FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox");

    private final Cluster cluster;

    public Pods(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Asks the API server before it says no, since the cache may not have a new pod yet. */
    public Optional<Pod> find(Pipeline pipeline, String name) {
        return cluster.find(Pod.class, pipeline, name)
                .or(() -> Optional.ofNullable(cluster.client()
                        .pods()
                        .inNamespace(pipeline.getMetadata().getNamespace())
                        .withName(name)
                        .get()));
    }

    /** The pods that may still write to the Pipeline's storage, those of a deleted namesake too, never from a cache. */
    public List<Pod> writers(Pipeline pipeline) {
        return cluster
                .client()
                .pods()
                .inNamespace(pipeline.getMetadata().getNamespace())
                .withLabel(Labels.PIPELINE, Names.labelValue(Names.of(pipeline)))
                .list()
                .getItems()
                .stream()
                .filter(pod -> (Role.DRIVER.isOf(pod) || Role.DELETE.isOf(pod)) && !PodStates.hasEnded(pod))
                .toList();
    }

    /** A pod that is there already counts as created. Strict, or a misspelt field of the user's would be dropped. */
    public void create(Pod pod) {
        Cluster.createIfAbsent(cluster.client().resource(pod).fieldValidation(Validation.STRICT));
    }

    public void delete(Pod pod) {
        if (!pod.isMarkedForDeletion()) {
            cluster.delete(pod);
        }
    }

    /** What keeps a pod from starting. Its status does not tell of volumes, so a caller must look again from time to time. */
    public Optional<Problem> startTrouble(Pod pod) {
        return PodStates.startTrouble(pod)
                .or(() -> PodStates.isRunning(pod)
                        ? Optional.empty()
                        : cluster.events()
                                .latestWarning(pod, SETUP_FAILURES)
                                .map(text -> PodStates.notStarted(pod, text)));
    }
}
