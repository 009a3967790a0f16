package dev.millrace.cli.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.engine.model.text.Suggestions;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Finds the cluster and the credentials. Where the client would fall back to some other cluster, this refuses. */
final class Kubeconfig {
    private static final int REQUEST_TIMEOUT_MILLIS = 60_000;

    private Kubeconfig() {}

    static Config load(@Nullable Path given, @Nullable String context) {
        List<String> names = given == null ? List.copyOf(Config.getKubeconfigFilenames()) : List.of(given.toString());
        List<File> files = names.stream()
                .map(File::new)
                .filter(file -> file.isFile() && file.length() > 0)
                .toList();
        boolean inPod = given == null && context == null && System.getenv("KUBERNETES_SERVICE_HOST") != null;
        if (files.isEmpty() && !inPod) {
            throw new ProblemException(
                    Reason.ClusterUnavailable,
                    "No cluster is configured: there is no kubeconfig at %s.".formatted(String.join(" or ", names)),
                    "Give --kubeconfig, or set KUBECONFIG. For this machine, see the commands run and validate.");
        }
        Config config = files.isEmpty() ? Config.autoConfigure(null) : merge(files, context);
        // A request that is sent again could start a full refresh twice.
        config.setRequestRetryBackoffLimit(0);
        config.setRequestTimeout(REQUEST_TIMEOUT_MILLIS);
        return config;
    }

    private static Config merge(List<File> files, @Nullable String wanted) {
        var parsed = files.stream().map(Kubeconfig::parse).toList();
        List<NamedContext> contexts = parsed.stream()
                .flatMap(file -> requireNonNullElse(file.getContexts(), List.<NamedContext>of()).stream())
                .filter(context -> context.getName() != null && context.getContext() != null)
                .toList();
        String name = wanted != null
                ? wanted
                : parsed.stream()
                        .map(file -> file.getCurrentContext())
                        .filter(StringUtils::isNotEmpty)
                        .findFirst()
                        .orElse("");
        List<String> known = contexts.stream().map(NamedContext::getName).toList();
        if (!known.contains(name)) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "The kubeconfig has no " + (name.isEmpty() ? "current context." : "context " + name + "."),
                    Suggestions.orElse(name, known, "Give --context with one of: kubectl config get-contexts"));
        }
        Config config = Config.empty();
        String unset = config.getMasterUrl();
        KubeConfigUtils.merge(config, name, parsed.toArray(io.fabric8.kubernetes.api.model.Config[]::new));
        String server = requireNonNullElse(config.getMasterUrl(), "");
        if (server.equals(unset) || !server.matches("https?://.+")) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "The context %s has no cluster with a server's URL.".formatted(name),
                    "Look at it with: kubectl config view");
        }
        config.setMasterUrl(server.endsWith("/") ? server : server + "/");
        // Proxy variables hold as they do for kubectl, unless the kubeconfig names its own.
        if (config.getHttpsProxy() == null && config.getHttpProxy() == null) {
            Config environment = Config.empty();
            Config.configFromSysPropsOrEnvVars(environment);
            if (!server.matches("https?://(localhost|127(\\.[0-9]+){3}|\\[::1])([:/].*)?")) {
                config.setHttpProxy(environment.getHttpProxy());
                config.setHttpsProxy(environment.getHttpsProxy());
                config.setNoProxy(environment.getNoProxy());
            }
        }
        return config;
    }

    private static io.fabric8.kubernetes.api.model.Config parse(File file) {
        try {
            return KubeConfigUtils.parseConfig(file);
        } catch (RuntimeException e) {
            // The parser's message would quote the file, which holds credentials.
            throw new ProblemException(
                    Reason.InvalidOption,
                    file + " cannot be read as a kubeconfig.",
                    "Check it with: kubectl config view --kubeconfig " + file);
        }
    }
}
