package dev.millrace.cli.cluster;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.api.model.authentication.SelfSubjectReview;
import io.fabric8.kubernetes.api.model.authentication.TokenRequestBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Asks Kubernetes for a token that only one server accepts. The kubeconfig's own credentials go to the API server alone,
 * since whoever received them could act as the user in the cluster.
 */
record ServerTokens(Cluster cluster, String audience) {
    private static final Pattern SERVICE_ACCOUNT = Pattern.compile("system:serviceaccount:([^:]+):([^:]+)");

    /** The least that Kubernetes allows. */
    private static final long LIFETIME_SECONDS = 600;

    /** Without an account's name, it is for the kubeconfig's user. */
    String of(@Nullable String account) {
        if (account != null) {
            return request(cluster.namespace(), account);
        }
        String user = cluster.client()
                .resource(new SelfSubjectReview())
                .create()
                .getStatus()
                .getUserInfo()
                .getUsername();
        var own = SERVICE_ACCOUNT.matcher(user);
        if (!own.matches()) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "The server needs a token for the audience %s. Kubernetes makes those only for service accounts, and %s is none."
                            .formatted(audience, user),
                    "Give --service-account NAME, or give --token-file the output of: " + command("NAMESPACE", "NAME"));
        }
        return request(own.group(1), own.group(2));
    }

    private String request(String namespace, String account) {
        if (!PipelineName.isObjectName(account)) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "'%s' is not the name of a service account.".formatted(account),
                    "Give its name alone, and its namespace with --namespace.");
        }
        var request = new TokenRequestBuilder()
                .withNewSpec()
                .withAudiences(audience)
                .withExpirationSeconds(LIFETIME_SECONDS)
                .endSpec()
                .build();
        try {
            return cluster.client()
                    .serviceAccounts()
                    .inNamespace(namespace)
                    .withName(account)
                    .tokenRequest(request)
                    .getStatus()
                    .getToken();
        } catch (KubernetesClientException e) {
            if (e.getCode() != 403) {
                throw e;
            }
            throw new ProblemException(
                    Reason.AccessDenied,
                    "The cluster makes you no token for the server: " + ApiErrors.answer(e),
                    "Ask for the right to create serviceaccounts/token of %s, or give --token-file the output of: %s"
                            .formatted(account, command(namespace, account)));
        }
    }

    private String command(String namespace, String account) {
        return "kubectl create token %s --namespace %s --audience %s".formatted(account, namespace, audience);
    }
}
