package dev.millrace.cli.cluster;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.nio.file.Path;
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
            return cluster.run(work::applyAsInt);
        }
    }

    /** A brief token for that audience alone: of the service account, or without one of the kubeconfig's user. */
    public String token(String audience, @Nullable String account) {
        try (Cluster cluster = new Cluster(this)) {
            return cluster.run(connected -> new ServerTokens(connected, audience).of(account));
        }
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
