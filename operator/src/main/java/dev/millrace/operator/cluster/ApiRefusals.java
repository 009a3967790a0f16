package dev.millrace.operator.cluster;

import dev.millrace.kubernetes.pod.PipelinePod;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.client.KubernetesClientException;

/** Turns the API server's "no" into a problem for the user. */
public final class ApiRefusals {
    private ApiRefusals() {}

    /** Throws the exception again if it is no refusal, but a fault that may pass. */
    public static Problem of(KubernetesClientException e, String what) {
        String answer = TextLimits.sentence(
                e.getStatus() == null ? e.getMessage() : e.getStatus().getMessage());
        String message = "Kubernetes refused " + what + ": " + answer;
        if (e.getCode() == 403 && answer.contains("exceeded quota")) {
            return new Problem(
                    Reason.QuotaExceeded, message, "Raise the quota or make room in it; no edit is needed.", null);
        }
        return switch (e.getCode()) {
            case 403 -> new Problem(Reason.PodRefused, message, remedy(answer), null);
            case 400, 422 ->
                new Problem(Reason.InvalidDefinition, message, "Correct the Pipeline's env, volumes or compute.", null);
            default -> throw e;
        };
    }

    private static String remedy(String answer) {
        return answer.contains("serviceaccount \"" + PipelinePod.DRIVER_ACCOUNT + "\" not found")
                ? "Executors need that account: add the namespace to the chart's pipelineNamespaces, or set serviceAccountName."
                : "Change the Pipeline, or what the namespace allows.";
    }
}
