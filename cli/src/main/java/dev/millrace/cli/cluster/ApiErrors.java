package dev.millrace.cli.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.client.KubernetesClientException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Says what a failed request to Kubernetes means, and what to do. */
public final class ApiErrors {
    private ApiErrors() {}

    /** Whether the same request may succeed in a moment. */
    static boolean mayPass(KubernetesClientException error) {
        return error.getCode() <= 0 || error.getCode() == 429 || error.getCode() >= 500;
    }

    public static String answer(KubernetesClientException error) {
        Throwable root = ExceptionUtils.getRootCause(error);
        String text = error.getStatus() != null && error.getStatus().getMessage() != null
                ? error.getStatus().getMessage()
                : requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
        return StringUtils.stripEnd(StringUtils.abbreviate(StringUtils.normalizeSpace(text), 1000), ".") + ".";
    }

    static ProblemException explain(KubernetesClientException error, String server) {
        String answer = answer(error);
        Problem problem = switch (error.getCode()) {
            case 401 ->
                problem(
                        Reason.AccessDenied,
                        "The cluster at %s does not accept your credentials.".formatted(server),
                        "Log in again, or choose another --context.");
            case 403 ->
                problem(
                        Reason.AccessDenied,
                        "The cluster refuses: " + answer,
                        "Check --namespace and --context, or ask for this right; docs/reference/commands.md lists what each command needs.");
            case 404 -> missing(error, server, answer);
            case 400, 409, 422 ->
                problem(Reason.InvalidOption, "The cluster refuses: " + answer, "Correct the arguments.");
            default ->
                problem(
                        Reason.ClusterUnavailable,
                        "The cluster at %s %s: %s"
                                .formatted(server, error.getCode() > 0 ? "failed" : "cannot be reached", answer),
                        "Check that it runs and that --context is right, as with: kubectl cluster-info");
        };
        return new ProblemException(problem, null, error);
    }

    /** A missing object is named in the answer. For a kind that the server does not know, there is no name. */
    private static Problem missing(KubernetesClientException error, String server, String answer) {
        var details = error.getStatus() == null ? null : error.getStatus().getDetails();
        return details != null && details.getName() != null
                ? problem(Reason.ResourceNotFound, "The cluster says: " + answer, "It may just have been deleted.")
                : problem(
                        Reason.ClusterUnavailable,
                        "Millrace is not installed in the cluster at %s: it has no such CRDs.".formatted(server),
                        "Check --context, or install the chart as docs/operate/operating.md shows.");
    }

    private static Problem problem(Reason reason, String message, String remedy) {
        return new Problem(reason, message, remedy, null);
    }
}
