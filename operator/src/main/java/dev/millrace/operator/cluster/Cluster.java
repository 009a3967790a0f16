package dev.millrace.operator.cluster;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.api.Expectation;
import dev.millrace.api.Flow;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.Reference;
import dev.millrace.protocol.Json;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.NonDeletingOperation;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.inbound.SimpleInboundEventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.ManagedInformerEventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.TransformingItemStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The cluster as the watches show it. What is written through this class shows in the next read, watch or no watch. */
public final class Cluster {
    private static final String BY_PIPELINE = "pipeline";
    private static final long PAGE = 100;

    private final KubernetesClient client;
    private final Events events;
    private final SimpleInboundEventSource<Pipeline> wakeUps = new SimpleInboundEventSource<>();
    private final Map<Class<?>, ManagedInformerEventSource<?, ?, ?>> caches = new ConcurrentHashMap<>();

    public Cluster(KubernetesClient client) {
        this.client = client;
        this.events = new Events(client);
    }

    public List<EventSource<?, Pipeline>> watch(EventSourceContext<Pipeline> context) {
        caches.put(Pipeline.class, (ManagedInformerEventSource<?, ?, ?>) context.getPrimaryCache());
        var configMaps = new InformerEventSource<>(
                informer(ConfigMap.class)
                        .withItemStore(
                                new TransformingItemStore<>(Cache::metaNamespaceKeyFunc, ConfigMapSummary::shrink))
                        .withSecondaryToPrimaryMapper(this::readersOf)
                        .build(),
                context);
        caches.put(ConfigMap.class, configMaps);
        return List.of(
                wakeUps,
                configMaps,
                members(informer(Flow.class), context),
                members(informer(Expectation.class), context),
                members(informer(PipelineUpdate.class), context),
                members(informer(Pod.class).withLabelSelector(Labels.ROLE), context));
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
        informer.withSecondaryToPrimaryMapper(member -> Set.of(pipelineOf(member)))
                .withOnUpdateFilter((member, before) -> {
                    // A Flow that moves to another Pipeline also changes the one that it left.
                    if (!pipelineOf(before).equals(pipelineOf(member))) {
                        wake(pipelineOf(before));
                    }
                    return true;
                });
        var source = new InformerEventSource<>(informer.build(), context);
        source.addIndexer(BY_PIPELINE, member -> List.of(pipelineOf(member).toString()));
        caches.put(source.resourceType(), source);
        return source;
    }

    /** The Pipeline that a Flow, an Expectation, an update or a pod belongs to. */
    public static ResourceID pipelineOf(HasMetadata member) {
        String name;
        if (member instanceof Flow flow) {
            name = flow.getSpec().pipelineRef().name();
        } else if (member instanceof Expectation expectation) {
            name = expectation.getSpec().pipelineRef().name();
        } else if (member instanceof PipelineUpdate update) {
            name = update.getSpec().pipelineRef().name();
        } else {
            name = Labels.annotation(member, Labels.PIPELINE);
        }
        return new ResourceID(name, member.getMetadata().getNamespace());
    }

    private Set<ResourceID> readersOf(ConfigMap configMap) {
        var reference = new Reference(Names.of(configMap));
        return neighbours(configMap)
                .filter(pipeline ->
                        pipeline.getSpec().sources().stream().anyMatch(source -> reference.equals(source.configMap())))
                .map(ResourceID::fromResource)
                .collect(Collectors.toSet());
    }

    private Stream<Pipeline> neighbours(HasMetadata resource) {
        return cache(Pipeline.class).list(resource.getMetadata().getNamespace());
    }

    public void wake(ResourceID pipeline) {
        wakeUps.propagateEvent(pipeline);
    }

    /** Wakes all that run after any Pipeline, since an edit can close or open a cycle that is several steps long. */
    public void wakeFollowers(Pipeline pipeline) {
        neighbours(pipeline)
                .filter(other -> !other.getSpec().after().isEmpty())
                .map(ResourceID::fromResource)
                .forEach(this::wake);
    }

    public KubernetesClient client() {
        return client;
    }

    public Events events() {
        return events;
    }

    public Optional<Pipeline> pipeline(ResourceID id) {
        return cache(Pipeline.class).get(id);
    }

    /** The object of that name in the Pipeline's namespace. */
    public <T extends HasMetadata> Optional<T> find(Class<T> type, Pipeline pipeline, String name) {
        return cache(type).get(new ResourceID(name, pipeline.getMetadata().getNamespace()));
    }

    public <T extends HasMetadata> Stream<T> all(Class<T> type) {
        return latest(type, cache(type).list());
    }

    public <T extends HasMetadata> List<T> membersOf(Class<T> type, Pipeline pipeline) {
        return latest(
                        type,
                        cache(type)
                                .byIndex(
                                        BY_PIPELINE,
                                        ResourceID.fromResource(pipeline).toString())
                                .stream())
                .toList();
    }

    public List<Pod> podsOf(Pipeline pipeline) {
        return membersOf(Pod.class, pipeline);
    }

    /** Includes the update that the operator made last, which the watch may not have delivered yet. */
    public List<PipelineUpdate> updatesOf(Pipeline pipeline) {
        var byName = new HashMap<String, PipelineUpdate>();
        find(PipelineUpdate.class, pipeline, Names.update(pipeline, pipeline.getStatus().lastUpdateNumber))
                .filter(update -> Labels.isOwnedBy(update, pipeline))
                .ifPresent(update -> byName.put(Names.of(update), update));
        membersOf(PipelineUpdate.class, pipeline).forEach(update -> byName.put(Names.of(update), update));
        return List.copyOf(byName.values());
    }

    /** Creates the object, or gives the one that has its name. */
    public <T extends HasMetadata> T createOrGet(T resource) {
        return remember(createOrGet(client, resource));
    }

    public static <T extends HasMetadata> T createOrGet(KubernetesClient client, T resource) {
        return createIfAbsent(client.resource(resource))
                .orElseGet(() -> client.resource(resource).require());
    }

    /** Empty if an object of that name exists. */
    public static <T> Optional<T> createIfAbsent(NonDeletingOperation<T> resource) {
        try {
            return Optional.of(resource.create());
        } catch (KubernetesClientException e) {
            if (e.getCode() == 409) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public void delete(HasMetadata resource) {
        client.resource(resource).delete();
    }

    /** Writes the status if it differs, and fails if the resource has changed since it was read. */
    public <S, T extends CustomResource<?, S>> T writeStatus(T resource, S status) {
        JsonNode wanted = Json.MAPPER.valueToTree(status);
        if (wanted.equals(Json.MAPPER.valueToTree(resource.getStatus()))) {
            return resource;
        }
        String patch = lockedPatch(resource, "/status", wanted);
        return remember(client.resource(resource).subresource("status").patch(PatchContext.of(PatchType.JSON), patch));
    }

    public Pipeline writeFinalizers(Pipeline pipeline, List<String> finalizers) {
        String patch = lockedPatch(pipeline, "/metadata/finalizers", Json.MAPPER.valueToTree(finalizers));
        var written = client.resource(pipeline).patch(PatchContext.of(PatchType.JSON), patch);
        return pipeline.isMarkedForDeletion() ? pipeline : remember(written);
    }

    /** A patch, since a whole object would carry the spec back with the defaults that Java has filled in. */
    private static String lockedPatch(HasMetadata resource, String path, JsonNode value) {
        var patch = Json.MAPPER.createArrayNode();
        patch.addObject()
                .put("op", "replace")
                .put("path", "/metadata/resourceVersion")
                .put("value", resource.getMetadata().getResourceVersion());
        patch.addObject().put("op", "add").put("path", path).set("value", value);
        return patch.toString();
    }

    /** What the caches hold is shared, so edits go to a copy. */
    @SuppressWarnings("unchecked")
    public static <S> S copy(S status) {
        return (S) Json.MAPPER.convertValue(Json.MAPPER.valueToTree(status), status.getClass());
    }

    @SuppressWarnings("unchecked")
    private <T extends HasMetadata> T remember(T written) {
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
