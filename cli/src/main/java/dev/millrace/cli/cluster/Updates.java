package dev.millrace.cli.cluster;

import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineStatus;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.PipelineUpdateSpec;
import dev.millrace.kubernetes.naming.Labels;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The updates of one Pipeline. */
public record Updates(Cluster cluster, Pipeline pipeline) {
    private static final Comparator<PipelineUpdate> NEWEST_FIRST = Comparator.<PipelineUpdate, String>comparing(
                    update -> update.getMetadata().getCreationTimestamp())
            .thenComparingLong(update -> update.getStatus().queueNumber)
            .reversed();

    /** For what the command makes. By managed-by the operator knows that historyLimit may prune an update. */
    public static ObjectMetaBuilder childOf(Pipeline pipeline, String prefix) {
        ObjectMeta parent = pipeline.getMetadata();
        return new ObjectMetaBuilder()
                .withNamespace(parent.getNamespace())
                .withGenerateName(prefix)
                .addToLabels(Labels.MANAGED_BY, Labels.MILLRACE)
                .addNewOwnerReference()
                .withApiVersion(pipeline.getApiVersion())
                .withKind(pipeline.getKind())
                .withName(parent.getName())
                .withUid(parent.getUid())
                .endOwnerReference();
    }

    public static Map<String, String> labelOf(Pipeline pipeline) {
        return Map.of(Labels.PIPELINE, Names.labelValue(Names.of(pipeline)));
    }

    public PipelineUpdate create(PipelineUpdateSpec spec) {
        PipelineUpdate update = new PipelineUpdate();
        update.setMetadata(childOf(pipeline, StringUtils.left(name(), 50).replace('.', '-') + "-")
                .addToLabels(labelOf(pipeline))
                .build());
        update.setSpec(spec);
        return cluster.client().resource(update).create();
    }

    /** Newest first. It reads every update of the namespace, since one that a user made has no label. */
    public List<PipelineUpdate> all() {
        return ordered(list(Map.of()).stream());
    }

    /** Newest first: those that the operator or the command made, and any other that the status names. */
    public List<PipelineUpdate> recent() {
        List<PipelineUpdate> labelled = list(labelOf(pipeline));
        PipelineStatus status = pipeline.getStatus();
        Stream<PipelineUpdate> others = Stream.concat(
                        Stream.ofNullable(status.activeUpdate),
                        Stream.of(status.lastUpdate, status.lastValidation)
                                .filter(Objects::nonNull)
                                .map(PipelineStatus.Outcome::name))
                .distinct()
                .filter(name -> named(labelled, name).isEmpty())
                .flatMap(name -> find(name).stream());
        return ordered(Stream.concat(labelled.stream(), others));
    }

    public Optional<PipelineUpdate> find(@Nullable String update) {
        return cluster.find(PipelineUpdate.class, namespace(), update).filter(this::isOwn);
    }

    public PipelineUpdate require(String update) {
        return find(update)
                .orElseThrow(() -> new ProblemException(
                        Reason.ResourceNotFound,
                        "The Pipeline %s has no update %s.".formatted(name(), update),
                        "The updates that are kept are listed by: " + cluster.command("status", pipeline)
                                + ". The ids of older ones, by: " + cluster.command("logs", pipeline) + " --list"));
    }

    /** The id that storage knows an update by. One that has been pruned can only be named by it. */
    public String id(String nameOrId) {
        return nameOrId.matches("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
                ? nameOrId
                : require(nameOrId).getMetadata().getUid();
    }

    public static Optional<PipelineUpdate> named(List<PipelineUpdate> updates, @Nullable String name) {
        return updates.stream()
                .filter(update -> update.getMetadata().getName().equals(name))
                .findFirst();
    }

    private List<PipelineUpdate> list(Map<String, String> labels) {
        return cluster.client()
                .resources(PipelineUpdate.class)
                .inNamespace(namespace())
                .withLabels(labels)
                .list()
                .getItems();
    }

    private List<PipelineUpdate> ordered(Stream<PipelineUpdate> updates) {
        return updates.filter(this::isOwn).sorted(NEWEST_FIRST).toList();
    }

    private boolean isOwn(PipelineUpdate update) {
        return update.getSpec().pipelineRef().name().equals(name());
    }

    private String name() {
        return pipeline.getMetadata().getName();
    }

    private String namespace() {
        return pipeline.getMetadata().getNamespace();
    }
}
