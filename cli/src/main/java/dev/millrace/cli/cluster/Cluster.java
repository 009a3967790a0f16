package dev.millrace.cli.cluster;

import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.millrace.api.Pipeline;
import dev.millrace.cli.terminal.Stopwatch;
import dev.millrace.cli.terminal.Terminal;
import dev.millrace.engine.model.text.ShellCommands;
import dev.millrace.engine.model.text.Suggestions;
import dev.millrace.protocol.Attachment;
import dev.millrace.protocol.Json;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A cluster's pipelines, as the user's own credentials show them. */
public final class Cluster implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(500);
    private static final Duration LONGEST_OUTAGE = Duration.ofMinutes(2);

    private final ClusterOptions options;
    private final KubernetesClient client;

    Cluster(ClusterOptions options) {
        this.options = options;
        this.client = new KubernetesClientBuilder()
                .withConfig(Kubeconfig.load(options.kubeconfig, options.context))
                .withKubernetesSerialization(new KubernetesSerialization(Json.MAPPER.copy(), false))
                .build();
    }

    <T> T run(Function<Cluster, T> work) {
        try {
            return work.apply(this);
        } catch (KubernetesClientException e) {
            throw ApiErrors.explain(e, client.getMasterUrl().toString());
        }
    }

    public KubernetesClient client() {
        return client;
    }

    public String namespace() {
        return checked(
                requireNonNullElse(options.namespace, StringUtils.defaultIfEmpty(client.getNamespace(), "default")));
    }

    public List<Pipeline> pipelines(boolean allNamespaces, @Nullable String selector) {
        var all = client.resources(Pipeline.class);
        var scope = allNamespaces ? all.inAnyNamespace() : all.inNamespace(namespace());
        return scope.list(new ListOptionsBuilder().withLabelSelector(selector).build())
                .getItems();
    }

    public Pipeline pipeline(String written) {
        PipelineName id = PipelineName.parse(written);
        String namespace = id.namespace() == null ? namespace() : checked(id.namespace());
        if (options.namespace != null && !options.namespace.equals(namespace)) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "%s is not in the namespace %s.".formatted(written, options.namespace),
                    "Give the namespace once.");
        }
        return find(Pipeline.class, namespace, id.name()).orElseThrow(() -> unknown(namespace, id.name()));
    }

    public <T extends HasMetadata> Optional<T> find(Class<T> type, String namespace, @Nullable String name) {
        return name == null || !PipelineName.isObjectName(name)
                ? Optional.empty()
                : Optional.ofNullable(client.resources(type)
                        .inNamespace(namespace)
                        .withName(name)
                        .get());
    }

    public <T> Optional<T> attachment(Attachment<T> attachment, HasMetadata owner) {
        return find(ConfigMap.class, owner.getMetadata().getNamespace(), attachment.configMapName(owner))
                .map(kept -> attachment.fromBinaryData(kept.getBinaryData()));
    }

    /** Asks until there is an answer. A long wait outlasts a restart of the API server. */
    public <T> T poll(Supplier<Optional<T>> look) {
        Stopwatch outage = new Stopwatch();
        while (true) {
            try {
                Optional<T> answer = look.get();
                if (answer.isPresent()) {
                    return answer.get();
                }
                outage = new Stopwatch();
            } catch (KubernetesClientException e) {
                if (!ApiErrors.mayPass(e) || outage.hasPassed(LONGEST_OUTAGE)) {
                    throw e;
                }
            }
            Uninterruptibles.sleepUninterruptibly(POLL);
        }
    }

    /** A command for the user to copy, which reaches the same Pipeline of the same cluster. */
    public String command(String verb, String namespace, String pipeline) {
        return "%s %s %s -n %s".formatted(Terminal.COMMAND, verb, pipeline, namespace)
                + (options.context == null ? "" : " --context " + ShellCommands.word(options.context))
                + (options.kubeconfig == null
                        ? ""
                        : " --kubeconfig " + ShellCommands.word(options.kubeconfig.toString()));
    }

    public String command(String verb, Pipeline pipeline) {
        return command(
                verb,
                pipeline.getMetadata().getNamespace(),
                pipeline.getMetadata().getName());
    }

    private ProblemException unknown(String namespace, String name) {
        List<String> known;
        try {
            known = client.resources(Pipeline.class).inNamespace(namespace).list().getItems().stream()
                    .map(pipeline -> pipeline.getMetadata().getName())
                    .toList();
        } catch (KubernetesClientException e) {
            if (e.getCode() != 403) {
                throw e;
            }
            known = List.of();
        }
        return new ProblemException(
                Reason.ResourceNotFound,
                "There is no Pipeline %s in the namespace %s.".formatted(name, namespace),
                Suggestions.orElse(
                        name, known, "List those of all namespaces with: " + Terminal.COMMAND + " status -A"));
    }

    private static String checked(String namespace) {
        if (!PipelineName.isObjectName(namespace)) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "'%s' is not the name of a namespace.".formatted(namespace),
                    "Such a name has lower-case letters, digits and dashes.");
        }
        return namespace;
    }

    @Override
    public void close() {
        client.close();
    }
}
