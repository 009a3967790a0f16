package dev.millrace.operator;

import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.operator.pod.PodRole;
import dev.millrace.protocol.Json;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** Starts driver pods, lets a test set any pod's status, and notes whenever a Pipeline has two live drivers. */
final class FakeKubelet implements AutoCloseable, ResourceEventHandler<Pod> {
    static final String READY =
            "{phase: Running, podIP: 127.0.0.1, containerStatuses: [{name: spark, ready: true, state: {running: {}}}]}";

    final List<Pod> created = new CopyOnWriteArrayList<>();
    final List<String> overlaps = new CopyOnWriteArrayList<>();
    volatile boolean startsPods = true;

    private final KubernetesClient client;
    private final SharedIndexInformer<Pod> informer;
    private final Map<String, Pod> liveDrivers = new HashMap<>();

    FakeKubelet(KubernetesClient client) {
        this.client = client;
        this.informer = client.pods().inAnyNamespace().inform(this);
    }

    @Override
    public void onAdd(Pod pod) {
        if (PodRole.DRIVER.isOf(pod)) {
            liveDrivers.values().stream()
                    .filter(other -> Cluster.pipelineOf(other).equals(Cluster.pipelineOf(pod)))
                    .forEach(other -> overlaps.add(Names.of(pod) + " beside " + Names.of(other)));
            liveDrivers.put(pod.getMetadata().getUid(), pod);
        }
        if (startsPods && (PodRole.DRIVER.isOf(pod) || PodRole.VALIDATOR.isOf(pod) || PodRole.PUSH.isOf(pod))) {
            setStatus(pod, READY);
        }
        created.add(pod);
    }

    @Override
    public void onUpdate(Pod before, Pod pod) {
        if (Set.of("Failed", "Succeeded")
                .contains(pod.getStatus() == null ? "" : pod.getStatus().getPhase())) {
            liveDrivers.remove(pod.getMetadata().getUid());
        }
    }

    @Override
    public void onDelete(Pod pod, boolean finalStateUnknown) {
        liveDrivers.remove(pod.getMetadata().getUid());
    }

    void schedule(Pod pod) {
        Manifests.patch(client.resource(pod), "[{op: add, path: /spec/nodeName, value: node}]");
    }

    void setStatus(Pod pod, String yaml) {
        Manifests.patch(client.resource(pod), "[{op: add, path: /status, value: " + yaml + "}]");
    }

    void exit(Pod pod, int code, Object lastWords) {
        var end = Map.of(
                "exitCode",
                code,
                "message",
                lastWords == null ? "" : Json.MAPPER.valueToTree(lastWords).toString());
        setStatus(
                pod,
                "{phase: %s, containerStatuses: [{name: spark, state: {terminated: %s}}]}"
                        .formatted(code == 0 ? "Succeeded" : "Failed", Json.MAPPER.valueToTree(end)));
    }

    /** Once deleted, the pod stays Terminating until it is released. */
    void linger(Pod pod) {
        Manifests.patch(client.resource(pod), "[{op: add, path: /metadata/finalizers, value: [test/linger]}]");
    }

    void release(Pod pod) {
        Manifests.patch(client.resource(pod), "[{op: add, path: /metadata/finalizers, value: []}]");
    }

    @Override
    public void close() {
        informer.close();
    }
}
