package dev.millrace.operator.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.api.Pipeline;
import dev.millrace.kubernetes.naming.Names;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Kubernetes Events. Those about a Pipeline are logged too. One that cannot be written holds nothing up. */
public final class Events {
    private static final Logger LOG = LoggerFactory.getLogger(Events.class);

    private final KubernetesClient client;

    Events(KubernetesClient client) {
        this.client = client;
    }

    public void normal(HasMetadata about, String reason, String message) {
        write(about, "Normal", reason, message);
    }

    public void warning(HasMetadata about, String reason, String message) {
        write(about, "Warning", reason, message);
    }

    private void write(HasMetadata about, String type, String reason, String message) {
        String namespace = about.getMetadata().getNamespace();
        String text = TextLimits.clip(message);
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        if (about instanceof Pipeline) {
            LOG.info("{}/{} {}: {}", namespace, Names.of(about), reason, text.replaceAll("\\R", " "));
        }
        var event = new EventBuilder()
                .withNewMetadata()
                .withNamespace(namespace)
                .withName(Names.label(Names.of(about), "") + "." + Long.toHexString(System.nanoTime()))
                .endMetadata()
                .withNewInvolvedObject()
                .withApiVersion(about.getApiVersion())
                .withKind(about.getKind())
                .withNamespace(namespace)
                .withName(Names.of(about))
                .withUid(about.getMetadata().getUid())
                .endInvolvedObject()
                .withType(type)
                .withReason(reason)
                .withMessage(text)
                .withNewSource("millrace", null)
                .withFirstTimestamp(now)
                .withLastTimestamp(now)
                .withCount(1)
                .build();
        try {
            client.resource(event).create();
        } catch (KubernetesClientException e) {
            LOG.warn("An Event in {} could not be written: {}", namespace, e.getMessage());
        }
    }

    /** The text of the latest warning that others have left about the pod for one of these reasons. */
    public Optional<String> latestWarning(Pod pod, Set<String> reasons) {
        return client
                .v1()
                .events()
                .inNamespace(pod.getMetadata().getNamespace())
                .withField("involvedObject.name", Names.of(pod))
                .list()
                .getItems()
                .stream()
                .filter(event -> reasons.contains(event.getReason()))
                .max(Comparator.comparing(event -> requireNonNullElse(event.getLastTimestamp(), "")))
                .map(event -> event.getMessage());
    }
}
