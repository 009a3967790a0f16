package dev.millrace.operator.console;

import static dev.millrace.protocol.Attachment.EXCERPTS;
import static java.util.Objects.requireNonNullElse;

import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.access.Permission;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.attachment.AttachmentStore;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.protocol.DriverApi;
import dev.millrace.protocol.ErrorLines;
import dev.millrace.protocol.Excerpt;
import dev.millrace.studio.StudioBackend.ErrorDetail;
import dev.millrace.studio.StudioBackend.Errors;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins an update's problems with their lines of code and their rows, which status does not hold. */
final class UpdateErrors {
    private static final int LOG_LINES = 2000;
    private static final int LOG_BYTES = 4 << 20;

    private final Cluster cluster;
    private final AttachmentStore attachments;

    UpdateErrors(Cluster cluster, AttachmentStore attachments) {
        this.cluster = cluster;
        this.attachments = attachments;
    }

    Errors of(PipelineUpdate update, Viewer viewer) {
        var problems = update.getStatus().problems;
        if (problems.isEmpty()) {
            return new Errors(List.of(), List.of());
        }
        var notes = new ArrayList<String>();
        var excerpts = excerpts(update, viewer, notes);
        String log = log(update, viewer, notes);
        var errors = problems.stream()
                .map(problem -> new ErrorDetail(
                        problem,
                        Excerpt.of(problem, excerpts),
                        ErrorLines.detail(log, problem).orElse(null)))
                .toList();
        return new Errors(errors, notes);
    }

    private List<Excerpt> excerpts(PipelineUpdate update, Viewer viewer, List<String> notes) {
        var permission = Permission.get(
                Permission.CONFIG_MAPS, update.getMetadata().getNamespace(), EXCERPTS.configMapName(update));
        if (!viewer.has(permission)) {
            notes.add("The code is not shown. " + permission.denial());
            return List.of();
        }
        try {
            return attachments.read(EXCERPTS, update).orElse(List.of());
        } catch (UncheckedIOException e) {
            notes.add("The code is not shown, since the ConfigMap " + permission.name() + " has been altered.");
            return List.of();
        }
    }

    private String log(PipelineUpdate update, Viewer viewer, List<String> notes) {
        String pod = podOfProblems(update);
        if (pod == null) {
            return "";
        }
        var permission = Permission.get(Permission.LOGS, update.getMetadata().getNamespace(), pod);
        if (!viewer.has(permission)) {
            notes.add("No row at fault is shown. " + permission.denial());
            return "";
        }
        if (!stillTellsOf(pod, update)) {
            notes.add("The pod has gone or moved on, so no row at fault is shown. The event log keeps such rows.");
            return "";
        }
        try {
            // Not getLog(), which first waits for the pod to be ready.
            String path = "/api/v1/namespaces/%s/pods/%s/log?container=%s&tailLines=%d&limitBytes=%d"
                    .formatted(permission.namespace(), pod, DriverApi.CONTAINER, LOG_LINES, LOG_BYTES);
            return requireNonNullElse(cluster.client().raw(path), "");
        } catch (KubernetesClientException e) {
            notes.add("No row at fault is shown, since the log of pod " + pod + " cannot be read now.");
            return "";
        }
    }

    private static @Nullable String podOfProblems(PipelineUpdate update) {
        var status = update.getStatus();
        return Updates.isOnDriver(update) || status.failedPod == null ? status.driverPod : status.failedPod;
    }

    /** A development driver may since have logged the same error for a later update, with another row. */
    private boolean stillTellsOf(String pod, PipelineUpdate update) {
        var status = update.getStatus();
        return cluster.pipeline(Cluster.pipelineOf(update))
                .filter(pipeline ->
                        cluster.podsOf(pipeline).stream().map(Names::of).anyMatch(pod::equals))
                .filter(pipeline -> cluster.updatesOf(pipeline).stream()
                        .map(PipelineUpdate::getStatus)
                        .noneMatch(later -> later.queueNumber > status.queueNumber
                                && pod.equals(later.driverPod)
                                && later.problems.stream().anyMatch(status.problems::contains)))
                .isPresent();
    }
}
