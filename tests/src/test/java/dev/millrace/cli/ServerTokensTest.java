package dev.millrace.cli;

import static dev.millrace.cli.FakeApi.tree;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which token {@code sql --server} sends. */
class ServerTokensTest extends ClusterCase {
    private static final String TOKEN_REQUEST = "POST /api/v1/namespaces/hr/serviceaccounts/north/token";

    private FakeApi service;

    @BeforeEach
    void startService() throws IOException {
        service = new FakeApi(Files.createDirectory(folder.resolve("service")));
        service.on("POST /v1/query", tree("{columns: [], rows: [{a: 1}]}"));
        api.on(
                TOKEN_REQUEST,
                tree("{apiVersion: authentication.k8s.io/v1, kind: TokenRequest, status: {token: made}}"));
    }

    @AfterEach
    void stopService() {
        service.close();
    }

    @Test
    void aServiceAccountSendsOneThatIsMadeForTheServiceAlone() {
        signIn("system:serviceaccount:hr:north");

        assertThat(query("").all()).isEqualToIgnoringNewLines("{\"a\":1}");

        assertThat(api.sent(TOKEN_REQUEST).path("spec"))
                .isEqualTo(tree("{audiences: [millrace-query], expirationSeconds: 600}"));
        assertThat(service.requests).map(FakeApi.Request::authorization).containsExactly("Bearer made");
    }

    @Test
    void anyoneElseNamesAnAccount() {
        signIn("ann");

        assertFails(query(""), 2, "ann is none", "--service-account", "--audience millrace-query");
        assertThat(query(" --service-account north -n hr").code()).isZero();

        assertThat(service.requests).map(FakeApi.Request::authorization).containsExactly("Bearer made");
    }

    @Test
    void withoutTheRightToMakeOneNothingIsSent() {
        signIn("system:serviceaccount:hr:north");
        api.refuse(TOKEN_REQUEST, 403, "cannot create resource serviceaccounts/token");

        assertFails(query(""), 1, "kubectl create token north --namespace hr --audience millrace-query");

        assertThat(service.requests).isEmpty();
    }

    private void signIn(String user) {
        api.on(
                "POST /apis/authentication.k8s.io/v1/selfsubjectreviews",
                tree(
                        "{apiVersion: authentication.k8s.io/v1, kind: SelfSubjectReview, status: {userInfo: {username: '%s'}}}"
                                .formatted(user)));
    }

    private Workspace.Result query(String flags) {
        return api.millrace("sql SELECT --output json --server " + service.url() + flags);
    }
}
