package dev.millrace.cli.cluster;

import dev.millrace.api.Pipeline;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The arguments that choose one Pipeline by its name, or several by their labels. */
public final class PipelineSelection {
    @Mixin
    NameOptions named;

    @Option(
            names = {"-l", "--selector"},
            paramLabel = "SELECTOR",
            description = "The Pipelines with these labels, such as team=shop,tier!=test.")
    @Nullable
    String selector;

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Looks in every namespace.")
    boolean allNamespaces;

    public @Nullable String name() {
        String name = named.name();
        if (name != null && (selector != null || allNamespaces)) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "A name cannot be combined with --selector or --all-namespaces.",
                    "Give one or the other. A name may be NAMESPACE/NAME.");
        }
        return name;
    }

    public boolean allNamespaces() {
        return allNamespaces;
    }

    public List<Pipeline> list(Cluster cluster) {
        String name = name();
        return name == null ? cluster.pipelines(allNamespaces, selector) : List.of(cluster.pipeline(name));
    }

    /** For a command that changes something, which never takes all Pipelines by default. */
    public List<Pipeline> require(Cluster cluster) {
        if (name() == null && StringUtils.isBlank(selector)) {
            throw new ProblemException(
                    Reason.InvalidOption, "No pipeline is named.", "Give its name, or choose several with --selector.");
        }
        List<Pipeline> found = list(cluster);
        if (found.isEmpty()) {
            throw new ProblemException(
                    Reason.ResourceNotFound,
                    describeNone(cluster),
                    "See the labels with: kubectl get pipelines --show-labels");
        }
        return found;
    }

    public String describeNone(Cluster cluster) {
        return "There is no Pipeline%s in %s."
                .formatted(
                        selector == null ? "" : " with the labels " + selector,
                        allNamespaces ? "any namespace" : "the namespace " + cluster.namespace());
    }
}
