package dev.millrace.operator.driver;

import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.attachment.AttachmentStore;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.pod.DriverTokens;
import dev.millrace.operator.settings.Settings;
import dev.millrace.protocol.DriverApi;
import dev.millrace.protocol.UpdateRequest;
import io.fabric8.kubernetes.api.model.Pod;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The open links to drivers. They hold nothing that a restarted operator cannot ask a driver for again. */
public final class DriverLinks implements AutoCloseable {
    private record Key(ResourceID pipeline, String update, int attempt) {
        static Key of(PipelineUpdate update) {
            return new Key(Cluster.pipelineOf(update), update.getMetadata().getUid(), update.getStatus().attempt);
        }
    }

    private final Settings settings;
    private final DriverTokens tokens;
    private final AttachmentStore attachments;
    private final Consumer<ResourceID> wake;
    private final Map<Key, DriverLink> links = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(5))
            .build();

    public DriverLinks(Settings settings, DriverTokens tokens, AttachmentStore attachments, Consumer<ResourceID> wake) {
        this.settings = settings;
        this.tokens = tokens;
        this.attachments = attachments;
        this.wake = wake;
    }

    public Optional<DriverLink> find(PipelineUpdate update) {
        return Optional.ofNullable(links.get(Key.of(update)));
    }

    /** Without a request, the link only follows what the driver already has. */
    public DriverLink open(Pipeline pipeline, PipelineUpdate update, Pod pod, @Nullable UpdateRequest request) {
        var key = Key.of(update);
        var driver = client(pipeline, pod);
        var fetcher = new AttachmentFetcher(driver, attachments, pipeline, update, threads);
        var link = new DriverLink(driver, key.update(), fetcher, settings.timing(), () -> wake.accept(key.pipeline()));
        links.put(key, link);
        link.start(threads, request);
        return link;
    }

    /** Closes the Pipeline's links, except those of the attempts that these updates have on a driver. */
    public void keepOnly(ResourceID pipeline, List<PipelineUpdate> updates) {
        var kept = updates.stream().filter(Updates::isOnDriver).map(Key::of).collect(Collectors.toSet());
        links.forEach((key, link) -> {
            if (key.pipeline().equals(pipeline) && !kept.contains(key)) {
                links.remove(key);
                link.close();
            }
        });
    }

    /** Asks a driver to exit, and does not wait: its pod tells whether it did. */
    public void shutDown(Pipeline pipeline, Pod pod) {
        client(pipeline, pod).sendAsync("POST", "/v1/shutdown");
    }

    private DriverClient client(Pipeline pipeline, Pod pod) {
        String host = DriverApi.host(pod.getStatus().getPodIP());
        return new DriverClient(
                http, Names.of(pod), "http://" + host + ":" + settings.driverPort(), tokens.of(pipeline));
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
