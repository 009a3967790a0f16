package dev.millrace.operator.attachment;

import dev.millrace.api.Pipeline;
import dev.millrace.kubernetes.naming.Labels;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.operator.cluster.TextLimits;
import dev.millrace.protocol.Attachment;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.Map;
import java.util.Optional;

/** Keeps attachments in ConfigMaps that go with their owners. The watches cache only the name and version of each. */
public final class AttachmentStore {
    /** Kubernetes' limit for a ConfigMap, as Base64. */
    private static final int MAX_CHARACTERS = (1 << 20) / 3 * 4;

    private final Cluster cluster;

    public AttachmentStore(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Writes the value if it differs. A failure becomes an Event, and leaves the earlier value. */
    public <T> void keep(Attachment<T> attachment, Pipeline pipeline, HasMetadata owner, T value) {
        var data = attachment.toBinaryData(value);
        if (data.values().stream().mapToInt(String::length).sum() > MAX_CHARACTERS) {
            reportLoss(attachment, owner, "It is over 1 MiB even when compressed. Split the Pipeline.");
            return;
        }
        try {
            write(attachment, pipeline, owner, data);
        } catch (KubernetesClientException e) {
            String answer = TextLimits.sentence(
                    e.getStatus() == null ? e.getMessage() : e.getStatus().getMessage());
            reportLoss(attachment, owner, answer + " Let the operator create and update ConfigMaps here.");
        }
    }

    public void reportLoss(Attachment<?> attachment, HasMetadata owner, String why) {
        cluster.events()
                .warning(
                        owner,
                        "AttachmentNotKept",
                        "The update goes on, but its %s could not be kept for the console and the command. %s"
                                .formatted(attachment.name(), why));
    }

    public <T> Optional<T> read(Attachment<T> attachment, HasMetadata owner) {
        return Optional.ofNullable(configMap(attachment, owner).get())
                .map(kept -> attachment.fromBinaryData(kept.getBinaryData()));
    }

    /** Changes whenever the value does, and costs no request. Empty if none is kept. */
    public Optional<String> version(Attachment<?> attachment, HasMetadata owner) {
        var id = new ResourceID(
                attachment.configMapName(owner), owner.getMetadata().getNamespace());
        return cluster.find(ConfigMap.class, id)
                .map(cached -> cached.getMetadata().getResourceVersion());
    }

    private void write(Attachment<?> attachment, Pipeline pipeline, HasMetadata owner, Map<String, String> data) {
        var kept = configMap(attachment, owner).get();
        if (kept == null) {
            cluster.client()
                    .resource(new ConfigMapBuilder()
                            .withMetadata(Labels.within(pipeline)
                                    .withName(attachment.configMapName(owner))
                                    .withOwnerReferences(Labels.owner(owner))
                                    .build())
                            .withBinaryData(data)
                            .build())
                    .create();
        } else if (!kept.getBinaryData().equals(data)) {
            kept.setBinaryData(data);
            cluster.client().resource(kept).update();
        }
    }

    private Resource<ConfigMap> configMap(Attachment<?> attachment, HasMetadata owner) {
        return cluster.client()
                .configMaps()
                .inNamespace(owner.getMetadata().getNamespace())
                .withName(attachment.configMapName(owner));
    }
}
