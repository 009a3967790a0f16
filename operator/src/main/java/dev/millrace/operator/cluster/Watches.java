package dev.millrace.operator.cluster;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Expectation;
import dev.millrace.api.Flow;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.Reference;
import dev.millrace.kubernetes.naming.Labels;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.settings.Settings;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.ManagedInformerEventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.TransformingItemStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The watches, their caches, and which Pipeline each change wakes. */
final class Watches {
    private static final String BY_PIPELINE = "pipeline";
    private static final long PAGE = 100;

    private final WakeUps wakeUps = new WakeUps();
    private final Map<Class<?>, ManagedInformerEventSource<?, ?, ?>> caches = new ConcurrentHashMap<>();

    List<EventSource<?, Pipeline>> open(EventSourceContext<Pipeline> context, Settings settings) {
        caches.put(Pipeline.class, (ManagedInformerEventSource<?, ?, ?>) context.getPrimaryCache());
        var configMaps = new InformerEventSource<>(
                informer(ConfigMap.class)
                        .withItemStore(
                                new TransformingItemStore<>(Cache::metaNamespaceKeyFunc, ConfigMapSummary::shrink))
                        .withSecondaryToPrimaryMapper(this::readersOf)
                        .build(),
                context);
        caches.put(ConfigMap.class, configMaps);
        var expectations = informer(Expectation.class);
        if (!settings.watchNamespaces().isEmpty()) {
            // Rules for many namespaces live in the operator's.
            expectations
                    .withNamespaces(Stream.concat(settings.watchNamespaces().stream(), Stream.of(settings.namespace()))
                            .collect(Collectors.toSet()))
                    .withFollowControllerNamespacesChanges(false);
        }
        List<EventSource<?, Pipeline>> sources = new ArrayList<>(List.of(
                wakeUps,
                configMaps,
                members(informer(Flow.class), context),
                members(expectations, context),
                members(informer(PipelineUpdate.class), context),
                members(informer(Deployment.class).withLabelSelector(Labels.ENDPOINT), context),
                members(informer(Service.class).withLabelSelector(Labels.ENDPOINT), context),
                members(informer(Pod.class).withLabelSelector(Labels.ROLE), context)));
        if (settings.watchNamespaces().isEmpty()) {
            sources.add(namespaces(context));
        }
        return sources;
    }

    private InformerEventSource<Namespace, Pipeline> namespaces(EventSourceContext<Pipeline> context) {
        var source = new InformerEventSource<>(
                informer(Namespace.class)
                        .withSecondaryToPrimaryMapper(
                                namespace -> ids(cache(Pipeline.class).list(Names.of(namespace))))
                        .withOnUpdateFilter((namespace, before) -> !namespace
                                .getMetadata()
                                .getLabels()
                                .equals(before.getMetadata().getLabels()))
                        .build(),
                context);
        caches.put(Namespace.class, source);
        return source;
    }

    /** For a rule with a selector, all that it could select. */
    private Set<ResourceID> concerned(HasMetadata member) {
        if (member instanceof Expectation rule && rule.getSpec().pipelineSelector() != null) {
            return ids(
                    rule.getSpec().namespaceSelector() == null
                            ? neighbours(rule)
                            : cache(Pipeline.class).list());
        }
        return Set.of(Cluster.pipelineOf(member));
    }

    private static Set<ResourceID> ids(Stream<Pipeline> pipelines) {
        return pipelines.map(ResourceID::fromResource).collect(Collectors.toSet());
    }

    private static <T extends HasMetadata> InformerEventSourceConfiguration.Builder<T> informer(Class<T> type) {
        return InformerEventSourceConfiguration.from(type, Pipeline.class)
                .withNamespacesInheritedFromController()
                .withInformerListLimit(PAGE)
                // Spares the SDK an index that nothing reads.
                .withPrimaryToSecondaryMapper(pipeline -> Set.of());
    }

    private <T extends HasMetadata> InformerEventSource<T, Pipeline> members(
            InformerEventSourceConfiguration.Builder<T> informer, EventSourceContext<Pipeline> context) {
        informer.withSecondaryToPrimaryMapper(this::concerned).withOnUpdateFilter((member, before) -> {
            boolean edited = !Objects.equals(
                    member.getMetadata().getGeneration(), before.getMetadata().getGeneration());
            // A Flow that moves to another Pipeline also changes the one that it left.
            if (edited || !Cluster.pipelineOf(before).equals(Cluster.pipelineOf(member))) {
                concerned(before).forEach(this::wake);
            }
            return edited || !Cluster.pipelineOf(member).getName().isEmpty();
        });
        var source = new InformerEventSource<>(informer.build(), context);
        source.addIndexer(
                BY_PIPELINE, member -> List.of(Cluster.pipelineOf(member).toString()));
        caches.put(source.resourceType(), source);
        return source;
    }

    private Set<ResourceID> readersOf(ConfigMap configMap) {
        var reference = new Reference(Names.of(configMap));
        return ids(neighbours(configMap)
                .filter(pipeline -> pipeline.getSpec().sources().stream()
                        .anyMatch(source -> reference.equals(source.configMap()))));
    }

    Stream<Pipeline> neighbours(HasMetadata resource) {
        return cache(Pipeline.class).list(resource.getMetadata().getNamespace());
    }

    void wake(ResourceID pipeline) {
        wakeUps.propagateEvent(pipeline);
    }

    void introduce(Pipeline pipeline) {
        wakeUps.introduce(pipeline);
    }

    <T extends HasMetadata> Optional<T> get(Class<T> type, ResourceID id) {
        return cache(type).get(id);
    }

    <T extends HasMetadata> Stream<T> all(Class<T> type) {
        return latest(type, cache(type).list());
    }

    <T extends HasMetadata> List<T> membersOf(Class<T> type, ResourceID pipeline) {
        return latest(type, cache(type).byIndex(BY_PIPELINE, pipeline.toString()).stream())
                .toList();
    }

    /** Lets reads see what was just written, until the watch delivers it. */
    @SuppressWarnings("unchecked")
    <T extends HasMetadata> T remember(T written) {
        cache((Class<T>) written.getClass()).handleRecentResourceCreate(ResourceID.fromResource(written), written);
        return written;
    }

    /** Lists and indexes show only what the watch has delivered; a read by name also shows what was just written. */
    private <T extends HasMetadata> Stream<T> latest(Class<T> type, Stream<T> listed) {
        return listed.flatMap(resource -> cache(type).get(ResourceID.fromResource(resource)).stream());
    }

    @SuppressWarnings("unchecked")
    private <T extends HasMetadata> ManagedInformerEventSource<T, ?, ?> cache(Class<T> type) {
        return (ManagedInformerEventSource<T, ?, ?>) requireNonNull(caches.get(type));
    }
}
