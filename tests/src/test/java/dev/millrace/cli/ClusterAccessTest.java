package dev.millrace.cli;

import static dev.millrace.cli.FakeApi.PIPELINES;
import static dev.millrace.cli.FakeApi.list;
import static dev.millrace.cli.FakeApi.pipeline;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterAccessTest extends ClusterCase {
    @Test
    void theContextGivesTheUserAndTheNamespaceUnlessAFlagDoes() {
        api.millrace("status");
        api.millrace("status --context other");
        api.millrace("-n ops --context=other status");
        api.millrace("status ops/shop");

        assertThat(api.requests.subList(0, 4))
                .map(request -> request.authorization() + " " + request.line().replaceAll(".*namespaces/", ""))
                .containsExactly(
                        "Bearer first sales/pipelines?",
                        "Bearer second hr/pipelines?",
                        "Bearer second ops/pipelines?",
                        "Bearer first ops/pipelines/shop?");
    }

    @Test
    void aSelectorGoesToTheServerAsItWasWritten() {
        api.on("GET /apis/millrace.dev/v1alpha1/pipelines", list(pipeline("shop", "", "")));

        assertThat(api.millrace("status -A -l team=a,tier!=test").out()).contains("sales/shop");
        assertThat(api.lines()).singleElement().asString().endsWith("pipelines?labelSelector=team=a,tier!=test");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            status --context othr                  | Did you mean other?
            status -n ../x                         | not the name of a namespace
            status shop -l a=b                     | cannot be combined
            status hr/shop -n sales                | not in the namespace
            start                                  | No pipeline is named
            start -A                               | No pipeline is named
            start shop --timeout 5m                | Add --wait
            stop shop --pipeline shop              | named twice
            sql SELECT --pipeline shop --storage x | Give one of them
            sql SELECT                             | no pipeline is named
            events shop --storage x                | --storage means this machine
            graph .                                | a PATH means this machine
            graph --pipeline shop --set a=b        | need a PATH
            logs shop -f --list                    | cannot be combined
            """)
    void whatIsAmbiguousIsRefusedBeforeAnyRequest(String words, String message) {
        assertFails(api.millrace(words), 2, message);
        assertThat(api.requests).isEmpty();
    }

    @Test
    void eachFailureOfTheApiNamesItsCauseAndRemedy() {
        assertFails(api.millrace("status shpo"), 2, "no Pipeline shpo in the namespace sales", "Did you mean shop?");
        assertFails(api.millrace("status shop -n bare"), 1, "not installed", "install the chart");
        api.refuse("GET " + PIPELINES, 403, "User \"one\" cannot list resource \"pipelines\"");
        assertFails(api.millrace("status"), 1, "AccessDenied", "cannot list resource", "--namespace");
        assertFails(api.millrace("status shpo"), 2, "no Pipeline shpo");
        api.refuse("GET " + PIPELINES, 401, "Unauthorized");
        assertFails(api.millrace("status"), 1, "does not accept your credentials", "Log in again");
        api.close();
        assertFails(api.millrace("status"), 1, "http://127.0.0.1:", "cannot be reached", "kubectl cluster-info");
    }

    @Test
    void aKubeconfigThatIsMissingOrBrokenIsNamedAndNotQuoted() throws IOException {
        Files.writeString(api.kubeconfig, "users: [{token: hunter2");
        Workspace.Result broken = api.millrace("status");
        assertFails(broken, 2, "cannot be read as a kubeconfig");
        assertThat(broken.err()).doesNotContain("hunter2");

        Files.delete(api.kubeconfig);
        assertFails(api.millrace("status"), 1, "no kubeconfig at " + api.kubeconfig);
    }
}
