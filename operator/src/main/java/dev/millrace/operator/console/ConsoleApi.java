package dev.millrace.operator.console;

import static dev.millrace.protocol.Attachment.GRAPH;

import dev.millrace.access.Right;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.lineage.PipelineGraph;
import dev.millrace.operator.attachment.AttachmentStore;
import dev.millrace.operator.cluster.Cluster;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the page asks for, below {@code /api/}. The page's {@code types.d.ts} mirrors the answers.
 *
 * <pre>
 * viewer
 * pipelines?search=&amp;selector=&amp;namespace=&amp;serviceAccount=&amp;state=&amp;page=
 * pipelines/{namespace}/{name}[/graph|/updates]
 * updates/{namespace}/{name}[/errors]
 * </pre>
 */
final class ConsoleApi {
    private static final Pattern OBJECT =
            Pattern.compile("(pipelines|updates)/([a-z0-9-]{1,63})/([a-z0-9.-]{1,253})(|/[a-z]+)");

    record ViewerName(String name) {}

    /** @param graphVersion lets the page fetch the graph only when it has changed; null if there is none yet */
    record PipelineDetail(PipelineSummary summary, @Nullable String graphVersion) {}

    record UpdateDetail(UpdateSummary summary, PipelineUpdateStatus status) {}

    private final Cluster cluster;
    private final AttachmentStore attachments;
    private final UpdateErrors errors;

    ConsoleApi(Cluster cluster) {
        this.cluster = cluster;
        attachments = new AttachmentStore(cluster);
        errors = new UpdateErrors(cluster, attachments);
    }

    Object answer(String route, Map<String, String> query, Viewer viewer) {
        if (route.equals("viewer")) {
            return new ViewerName(viewer.name());
        } else if (route.equals("pipelines")) {
            return PipelineList.of(cluster.all(Pipeline.class), viewer, query);
        }
        var object = OBJECT.matcher(route);
        if (!object.matches()) {
            throw Refusal.noSuchPage();
        }
        var id = new ResourceID(object.group(3), object.group(2));
        return switch (object.group(1) + object.group(4)) {
            case "pipelines" -> detail(get(Pipeline.class, id, viewer));
            case "pipelines/graph" -> graph(get(Pipeline.class, id, viewer), viewer);
            case "pipelines/updates" -> history(get(Pipeline.class, id, viewer), viewer);
            case "updates" -> detail(get(PipelineUpdate.class, id, viewer));
            case "updates/errors" -> errors.of(get(PipelineUpdate.class, id, viewer), viewer);
            default -> throw Refusal.noSuchPage();
        };
    }

    private <T extends HasMetadata> T get(Class<T> type, ResourceID id, Viewer viewer) {
        String namespace = id.getNamespace().orElseThrow();
        viewer.require(Right.get(HasMetadata.getPlural(type), namespace, id.getName()));
        return cluster.find(type, id)
                .orElseThrow(() -> new Refusal(
                        404,
                        "The operator knows no %s %s in the namespace %s. It may have been deleted."
                                .formatted(HasMetadata.getKind(type), id.getName(), namespace)));
    }

    private PipelineDetail detail(Pipeline pipeline) {
        return new PipelineDetail(
                PipelineSummary.of(pipeline),
                attachments.version(GRAPH, pipeline).orElse(null));
    }

    private static UpdateDetail detail(PipelineUpdate update) {
        return new UpdateDetail(UpdateSummary.of(update), update.getStatus());
    }

    private PipelineGraph graph(Pipeline pipeline, Viewer viewer) {
        String configMap = GRAPH.configMapName(pipeline);
        viewer.require(Right.get(Right.CONFIG_MAPS, pipeline.getMetadata().getNamespace(), configMap));
        try {
            return attachments
                    .read(GRAPH, pipeline)
                    .orElseThrow(() ->
                            new Refusal(404, "The graph comes with the first update that finds the definition valid."));
        } catch (UncheckedIOException e) {
            throw new Refusal(409, "The ConfigMap " + configMap + " has been altered. The next update mends it.");
        }
    }

    /** Newest first, after those that have no place in the queue yet. */
    private List<UpdateSummary> history(Pipeline pipeline, Viewer viewer) {
        viewer.require(Right.list(Right.UPDATES, pipeline.getMetadata().getNamespace()));
        return cluster.updatesOf(pipeline).stream()
                .sorted(Comparator.comparing((PipelineUpdate update) -> update.getStatus().queueNumber != 0)
                        .thenComparing(update -> -update.getStatus().queueNumber))
                .map(UpdateSummary::of)
                .toList();
    }
}
