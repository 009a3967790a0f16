package dev.millrace.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.api.Condition;
import dev.millrace.api.Pipeline;
import dev.millrace.http.SlowClients;
import dev.millrace.protocol.Attachment;
import dev.millrace.report.UpdateState;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ConsoleServerTest extends ConsoleCase {
    private static final String ERRORS = "updates/sales/shop-1/errors";

    @Test
    void servesThePageToAnyoneAndOnlyReadsToThoseWithAToken() throws IOException {
        serve();
        String root = "Authorization: Bearer token-" + ROOT;

        assertThat(send("GET /", "Host: localhost:9000"))
                .startsWith("HTTP/1.1 200")
                .contains("default-src 'none'", "require-trusted-types-for 'script'");
        assertThat(send("GET /api/pipelines", "Host: localhost")).startsWith("HTTP/1.1 401");
        assertThat(send("GET /api/pipelines", root)).startsWith("HTTP/1.1 200");
        assertThat(send("DELETE /api/pipelines/sales/shop", root)).startsWith("HTTP/1.1 405");
        assertThat(send("GET /../console/index.html", root)).startsWith("HTTP/1.1 400");
        assertThat(send("GET /ui/../index.html", root)).startsWith("HTTP/1.1 404");
        assertThat(send("GET /api/pipelines?page=0", root)).startsWith("HTTP/1.1 400");
        assertThat(send("GET /api/pipelines?selector=" + "a".repeat(3000), root))
                .startsWith("HTTP/1.1 414");
    }

    @Test
    void answersBesideHalfSentRequests() throws IOException {
        serve();
        try (var slow = SlowClients.halfSent(console.port(), "GET /api/viewer", "token-" + ROOT)) {
            assertThat(slow.answerBeside("GET /api/viewer", "token-" + ROOT, ""))
                    .endsWith("{\"name\":\"root\"}");
        }
    }

    @Test
    void acceptsATokenForTheApiServerOnlyIfTheChartSaysSo() throws IOException {
        serve();
        assertThat(send("GET /api/viewer", "Authorization: Bearer api-root"))
                .startsWith("HTTP/1.1 401")
                .contains("audience millrace-console");

        console.close();
        listen(true);
        assertThat(send("GET /api/viewer", "Authorization: Bearer api-root")).startsWith("HTTP/1.1 200");
        assertThat(send("GET /api/viewer", "Authorization: Bearer other-root")).startsWith("HTTP/1.1 401");
    }

    @Test
    void showsEachUserWhatTheyMayGet() throws IOException {
        serve();
        apply("");
        violate(1, ROW);
        client.resource(Manifests.pipeline("payroll", "requires: {flows: [later]}"))
                .inNamespace("hr")
                .create();
        rights.put("admin", Set.of("list  pipelines"));
        rights.put("coder", Set.of("get sales pipelines", "get sales pipelineupdates", "get sales configmaps"));
        rights.put("support", Set.of("list sales pipelines", "get sales pipelineupdates", "get sales pods/log"));

        eventually(() ->
                assertThat(get("admin", "pipelines").path("total").asInt()).isEqualTo(2));
        assertThat(get("support", "pipelines").toString()).contains("shop").doesNotContain("payroll", "\"hr\"");
        assertThat(get("coder", "pipelines").path("items")).isEmpty();
        assertThat(get("coder", ERRORS).toString())
                .contains(LINE, "may not get pods/log")
                .doesNotContain("The row");
        assertThat(get("support", ERRORS).toString())
                .contains("The row", "may not get configmaps")
                .doesNotContain(LINE);
        assertThat(get("coder", "pipelines/sales/shop/graph").path("datasets")).hasSize(6);
        assertThat(message("coder", "pipelines/sales/shop/updates")).contains("may not list pipelineupdates");
        assertThat(message("admin", ERRORS)).contains("may not get pipelineupdates");
        assertThat(message("coder", "pipelines/hr/payroll"))
                .contains("may not get pipelines")
                .isEqualTo(message("coder", "pipelines/hr/absent"));
        rights.put("reader", Set.of("get sales pipelines"));
        assertThat(message("reader", "pipelines/sales/shop/graph")).contains("may not get configmaps");
        assertThat(message("nobody", "pipelines")).contains("does not accept this token");
        assertThat(send("GET /api/pipelines", "Host: localhost")).startsWith("HTTP/1.1 401");
    }

    @Test
    void remembersAReviewForTenSecondsAndShowsNothingWithoutOne() throws IOException {
        serve();
        apply("");
        run(1);
        rights.put("ann", Set.of("get sales pipelines"));
        assertThat(get("ann", "pipelines/sales/shop").has("summary")).isTrue();

        rights.put("ann", Set.of());
        now = now.plusSeconds(9);
        assertThat(get("ann", "pipelines/sales/shop").has("summary")).isTrue();
        now = now.plusSeconds(1);
        assertThat(message("ann", "pipelines/sales/shop")).contains("may not");

        rights.remove("ann");
        now = now.plusSeconds(10);
        assertThat(message("ann", "viewer")).contains("does not accept");

        api.interceptor = call -> call.is("POST", "reviews") ? ApiServer.refusal(403, "no delegation") : null;
        assertThat(send("GET /api/pipelines", "Authorization: Bearer new")).startsWith("HTTP/1.1 502");
    }

    @Test
    void neverGivesAnUpdateTheRowOfALaterOneOnTheSameDriver() throws IOException {
        serve();
        apply("development: true");
        violate(1, "The row: first");
        assertThat(get(ROOT, ERRORS).at("/errors/0/detail").asText()).isEqualTo("The row: first");

        editSql("v2");
        violate(2, "The row: second");
        assertThat(awaitState("shop-2", UpdateState.Failed).failedPod).isEqualTo(update("shop-1").failedPod);

        assertThat(get(ROOT, "updates/sales/shop-2/errors").toString()).contains("The row: second");
        assertThat(get(ROOT, ERRORS).toString()).contains(LINE, "event log").doesNotContain("The row");
    }

    @Test
    void pointsToTheFailedValidationOfAStreamThatGoesOn() throws IOException {
        serve();
        apply("mode: Continuous");
        run(1).run();
        awaitCondition(Condition.READY, "Running");
        eventually(
                () -> assertThat(get(ROOT, "pipelines/sales/shop").toString()).contains("\"update\":\"shop-1\""));

        editSql("v2");
        violate(2, ROW);

        eventually(() -> assertThat(get(ROOT, "pipelines/sales/shop").toString())
                .contains("\"state\":\"Failed\"", "\"update\":\"shop-2\""));
        String graph =
                Attachment.GRAPH.configMapName(resource(Pipeline.class, "shop").require());
        Manifests.patch(resource(ConfigMap.class, graph), "[{op: add, path: /binaryData, value: {}}]");
        assertThat(message(ROOT, "pipelines/sales/shop/graph")).contains("has been altered");
    }

    private String message(String user, String route) throws IOException {
        return get(user, route).path("message").asText();
    }

    private JsonNode get(String user, String route) throws IOException {
        String answer = send("GET /api/" + route, "Host: localhost\r\nAuthorization: Bearer token-" + user);
        return Manifests.tree(answer.substring(answer.indexOf("\r\n\r\n")));
    }

    /** On a socket, so that the request arrives as it is written. */
    private String send(String request, String headers) throws IOException {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), console.port())) {
            String host = headers.startsWith("Host:") ? "" : "Host: localhost\r\n";
            socket.getOutputStream()
                    .write((request + " HTTP/1.1\r\nConnection: close\r\n" + host + headers + "\r\n\r\n")
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
