package dev.millrace.cli.cluster;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.client.Config;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose a cluster, as in kubectl. */
public final class ClusterOptions {
    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "Default: the files in $KUBECONFIG, or ~/.kube/config.")
    @Nullable
    Path kubeconfig;

    @Option(names = "--context", paramLabel = "NAME", description = "The context of the kubeconfig.")
    @Nullable
    String context;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description = "Default: that of the context.")
    @Nullable
    String namespace;

    /** Does the work, and says what it means if the cluster fails it. */
    public int use(ToIntFunction<Cluster> work) {
        try (Cluster cluster = new Cluster(this)) {
            return cluster.run(work);
        }
    }

    /** The bearer token of the kubeconfig's user, or in a pod its own. The cluster is not asked. */
    public String token() {
        Config config = Kubeconfig.load(kubeconfig, context);
        return Optional.ofNullable(config.getOauthToken())
                .or(() -> Optional.ofNullable(config.getAutoOAuthToken()))
                .map(String::strip)
                .orElseThrow(
                        () -> new ProblemException(
                                Reason.InvalidOption,
                                "The kubeconfig's user has no token; it may sign in with a certificate.",
                                "Give --token-file a token, such as one from: kubectl create token ACCOUNT --audience millrace-query"));
    }

    /** A flag that was passed over would let someone take their own machine for the cluster. */
    public void requireUnused(String why) {
        if (kubeconfig != null || context != null || namespace != null) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "--kubeconfig, --context and --namespace choose a cluster, but %s.".formatted(why),
                    "For a cluster, give --pipeline NAME with no PATH and no --storage.");
        }
    }
}
