package dev.millrace.kubernetes.pod;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.api.PipelineSpec;
import dev.millrace.kubernetes.access.ServerNames;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What no Pipeline's pod may be. Its maker has more rights than the Pipeline's author, and must not lend them.
 *
 * @param allowedNamespaces those of the operator's and Kubernetes' own namespaces where Pipelines may run all the same
 */
public record PodPolicy(String operatorNamespace, Set<HostAccess> allowedAccess, Set<String> allowedNamespaces) {
    /** That of a chart that is installed as the manual says. */
    public static final PodPolicy DEFAULT = new PodPolicy("millrace", Set.of(), Set.of());

    public void require(String namespace, PipelineSpec spec) {
        refusal(namespace, spec).ifPresent(problem -> {
            throw new ProblemException(problem);
        });
    }

    /** Covers every pod of the Pipeline, since what a pod's maker lays over the user's fields asks for none of this. */
    public Optional<Problem> refusal(String namespace, PipelineSpec spec) {
        var executors = spec.compute().executors();
        return ofNamespace(namespace)
                .or(() -> ofTemplate(namespace, spec, null))
                .or(() -> executors == null ? Optional.empty() : ofTemplate(namespace, spec, executors.podTemplate()));
    }

    /** For a pod, or a pod template. */
    public Optional<Problem> refusal(String namespace, JsonNode pod) {
        return ofNamespace(namespace).or(() -> ofServers(namespace, pod)).or(() -> ofHost(pod));
    }

    private Optional<Problem> ofTemplate(String namespace, PipelineSpec spec, @Nullable ObjectNode ownTemplate) {
        try {
            return refusal(namespace, new PipelinePod(spec, null).asWritten(ownTemplate));
        } catch (ProblemException e) {
            // No pod can be made from it, and whoever tries is told why.
            return Optional.empty();
        }
    }

    private Optional<Problem> ofNamespace(String namespace) {
        boolean isOperators = namespace.equals(operatorNamespace);
        if (allowedNamespaces.contains(namespace) || !(isOperators || namespace.startsWith("kube-"))) {
            return Optional.empty();
        }
        return Optional.of(problem(
                "The namespace %s is %s own, and a Pipeline's pod could take its accounts and Secrets."
                        .formatted(namespace, isOperators ? "the operator's" : "Kubernetes'"),
                "Apply the Pipeline in another namespace, or list this one in the chart's security.allowNamespaces."));
    }

    /** The query service's names are kept free everywhere, since it may be moved to any namespace. */
    private Optional<Problem> ofServers(String namespace, JsonNode pod) {
        var servers = namespace.equals(operatorNamespace)
                ? Set.of(ServerNames.OPERATOR, ServerNames.QUERY)
                : Set.of(ServerNames.QUERY);
        var accounts = Stream.of("serviceAccountName", "serviceAccount")
                .map(field -> pod.path("spec").path(field).asText())
                .filter(servers::contains)
                .map("the service account "::concat);
        var labels = Stream.of(
                        pod.at("/metadata/labels").path(ServerNames.NAME_LABEL).asText())
                .filter(servers::contains)
                .map(name -> "the label " + ServerNames.NAME_LABEL + "=" + name);
        var tokens = pod.at("/spec/volumes").findValues("serviceAccountToken").stream()
                .map(token -> token.path("audience").asText())
                .filter(Set.of(ServerNames.QUERY, ServerNames.CONSOLE)::contains)
                .map("a token for the audience "::concat);
        return Stream.concat(Stream.concat(accounts, labels), tokens)
                .findFirst()
                .map(what -> problem(
                        "The Pipeline's pods ask for " + what + ", which is reserved for one of Millrace's servers.",
                        "Remove it from the Pipeline."));
    }

    private Optional<Problem> ofHost(JsonNode pod) {
        return Stream.of(HostAccess.values())
                .filter(access -> !allowedAccess.contains(access))
                .flatMap(access -> access.in(pod)
                        .map(what -> problem(
                                "The Pipeline's pods ask for " + what + ", which opens the node to them.",
                                "Remove it from the Pipeline, or set security." + access.chartValue
                                        + " in the chart.")))
                .findFirst();
    }

    private static Problem problem(String message, String remedy) {
        return new Problem(Reason.PipelineRefused, message, remedy, null);
    }
}
