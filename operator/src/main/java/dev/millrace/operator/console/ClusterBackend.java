package dev.millrace.operator.console;

import static dev.millrace.protocol.Attachment.GRAPH;

import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.http.HttpException;
import dev.millrace.http.Request;
import dev.millrace.kubernetes.access.AccessReviews;
import dev.millrace.kubernetes.access.Permission;
import dev.millrace.operator.attachment.AttachmentStore;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.protocol.PipelineGraph;
import dev.millrace.studio.PipelineSummary;
import dev.millrace.studio.StudioBackend;
import dev.millrace.studio.UpdateSummary;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;

/** The console's view of the operator's caches, within what RBAC lets the viewer see. */
public final class ClusterBackend implements StudioBackend {
    private final Cluster cluster;
    private final AttachmentStore attachments;
    private final Viewer viewer;

    /** Refuses a request whose token Kubernetes does not accept. */
    public ClusterBackend(Cluster cluster, AccessReviews reviews, Request request) {
        this.cluster = cluster;
        attachments = new AttachmentStore(cluster);
        viewer = Viewer.of(reviews, request);
    }

    @Override
    public String viewerName() {
        return viewer.name();
    }

    @Override
    public List<PipelineSummary> pipelines() {
        boolean seesAll = viewer.has(Permission.list(Permission.PIPELINES, ""));
        return cluster.all(Pipeline.class)
                .map(Summaries::of)
                .filter(pipeline -> seesAll || viewer.has(Permission.list(Permission.PIPELINES, pipeline.namespace())))
                .toList();
    }

    @Override
    public PipelineDetail pipeline(String namespace, String name) {
        var pipeline = get(Pipeline.class, namespace, name);
        return new PipelineDetail(
                Summaries.of(pipeline), attachments.version(GRAPH, pipeline).orElse(null));
    }

    @Override
    public PipelineGraph graph(String namespace, String name) {
        var pipeline = get(Pipeline.class, namespace, name);
        String configMap = GRAPH.configMapName(pipeline);
        viewer.require(Permission.get(Permission.CONFIG_MAPS, namespace, configMap));
        try {
            return Viewer.fromApiServer(() -> attachments.read(GRAPH, pipeline))
                    .orElseThrow(() -> new HttpException(
                            404, "The graph comes with the first update that finds the definition valid."));
        } catch (UncheckedIOException e) {
            throw new HttpException(409, "The ConfigMap " + configMap + " has been altered. The next update mends it.");
        }
    }

    @Override
    public List<UpdateSummary> updates(String namespace, String name) {
        var pipeline = get(Pipeline.class, namespace, name);
        viewer.require(Permission.list(Permission.UPDATES, namespace));
        return cluster.updatesOf(pipeline).stream()
                .sorted(Comparator.comparing((PipelineUpdate update) -> update.getStatus().queueNumber != 0)
                        .thenComparing(update -> -update.getStatus().queueNumber))
                .map(Summaries::of)
                .toList();
    }

    @Override
    public UpdateDetail update(String namespace, String name) {
        var update = get(PipelineUpdate.class, namespace, name);
        return new UpdateDetail(Summaries.of(update), update.getStatus());
    }

    @Override
    public Errors errors(String namespace, String name) {
        var update = get(PipelineUpdate.class, namespace, name);
        return Viewer.fromApiServer(() -> new UpdateErrors(cluster, attachments).of(update, viewer));
    }

    private <T extends HasMetadata> T get(Class<T> type, String namespace, String name) {
        viewer.require(Permission.get(HasMetadata.getPlural(type), namespace, name));
        return cluster.find(type, new ResourceID(name, namespace))
                .orElseThrow(() -> new HttpException(
                        404,
                        "The operator knows no %s %s in the namespace %s. It may have been deleted."
                                .formatted(HasMetadata.getKind(type), name, namespace)));
    }
}
