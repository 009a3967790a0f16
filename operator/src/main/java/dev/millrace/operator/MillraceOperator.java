package dev.millrace.operator;

import dev.millrace.http.HttpException;
import dev.millrace.http.HttpService;
import dev.millrace.kubernetes.access.AccessReviews;
import dev.millrace.kubernetes.access.ServerNames;
import dev.millrace.operator.attachment.AttachmentStore;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.operator.console.ClusterBackend;
import dev.millrace.operator.definition.SharedRules;
import dev.millrace.operator.driver.DriverLinks;
import dev.millrace.operator.metrics.Metrics;
import dev.millrace.operator.notification.Notifier;
import dev.millrace.operator.pod.DriverTokens;
import dev.millrace.operator.settings.Settings;
import dev.millrace.operator.status.SharedRuleStatuses;
import dev.millrace.studio.StudioServer;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.Cloner;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfiguration;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfigurationBuilder;
import io.javaoperatorsdk.operator.processing.retry.GenericRetry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.InstantSource;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Puts the parts together. Every replica watches the cluster, and only the leader writes to it. */
final class MillraceOperator implements AutoCloseable {
    private static final String LEASE = "millrace";
    private static final int RECONCILE_THREADS = 16;

    private final Metrics metrics = new Metrics(LEASE);
    private final Cluster cluster;
    private final DriverLinks links;
    private final OrphanStatuses orphans;
    private final Notifier notifier;
    private final Operator operator;
    private final boolean elected;
    private volatile boolean started;

    /** Without an {@code election}, which completes the lease's settings, this is taken to be the only replica. */
    MillraceOperator(
            KubernetesClient client,
            Settings settings,
            @Nullable Function<LeaderElectionConfigurationBuilder, LeaderElectionConfiguration> election) {
        cluster = new Cluster(client);
        var tokens = new DriverTokens(client, settings.namespace());
        links = new DriverLinks(settings, tokens, new AttachmentStore(cluster), cluster::wake);
        var shared = new SharedRuleStatuses(cluster, new SharedRules(cluster, settings));
        orphans = new OrphanStatuses(cluster, shared, settings.timing());
        notifier = new Notifier(cluster, settings);
        elected = election != null;
        operator = new Operator(configuration -> {
            configuration.withKubernetesClient(client).withConcurrentReconciliationThreads(RECONCILE_THREADS);
            configuration.withResourceCloner(new SharedResources());
            if (election != null) {
                configuration.withLeaderElectionConfiguration(
                        election.apply(LeaderElectionConfigurationBuilder.aLeaderElectionConfiguration(LEASE)
                                .withLeaseNamespace(settings.namespace())
                                .withLeaderCallbacks(new LeaderCallbacks(this::lead, this::resign, leader -> {}))));
            }
        });
        operator.register(
                new PipelineReconciler(cluster, settings, tokens, links, metrics, notifier, shared), controller -> {
                    controller
                            .withGenerationAware(false)
                            .withTriggerReconcilerOnAllEvents(true)
                            .withRetry(new GenericRetry()
                                    .setInitialInterval(100)
                                    .setMaxInterval(30_000)
                                    .withoutMaxAttempts());
                    if (!settings.watchNamespaces().isEmpty()) {
                        controller.settingNamespaces(settings.watchNamespaces());
                    }
                });
    }

    /** Nothing edits what a cache holds, so the SDK need not copy a Pipeline for each reconciliation. */
    private static final class SharedResources implements Cloner {
        @Override
        public <R extends HasMetadata> R clone(R resource) {
            return resource;
        }
    }

    void start() {
        operator.start();
        if (!elected) {
            lead();
        }
        started = true;
    }

    private void lead() {
        orphans.start();
        metrics.showLeading(true);
    }

    private void resign() {
        orphans.close();
        metrics.showLeading(false);
    }

    HttpService console(InetSocketAddress address, boolean acceptsApiTokens, InstantSource clock) throws IOException {
        var reviews = new AccessReviews(cluster.client(), ServerNames.CONSOLE, acceptsApiTokens, clock);
        return StudioServer.serve(address, request -> {
            var backend = new ClusterBackend(cluster, reviews, request);
            if (!isReady()) {
                throw new HttpException(503, "The operator is starting.");
            }
            return backend;
        });
    }

    boolean isReady() {
        return started;
    }

    boolean isHealthy() {
        return !started || operator.getRuntimeInfo().allEventSourcesAreHealthy();
    }

    Metrics metrics() {
        return metrics;
    }

    @Override
    public void close() {
        orphans.close();
        operator.stop();
        links.close();
        notifier.close();
    }
}
