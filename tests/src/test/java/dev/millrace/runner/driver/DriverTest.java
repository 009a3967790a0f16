package dev.millrace.runner.driver;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.http.SlowClients;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.Report;
import dev.millrace.report.UpdateState;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The protocol, over real HTTP, with runs that the test moves along. */
@Timeout(60)
class DriverTest {
    private static final String TOKEN = "Bearer s3cret";
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private final List<FakeRun> runs = new CopyOnWriteArrayList<>();
    private Path terminationLog;
    private Driver driver;
    private DriverServer server;

    @BeforeEach
    void placeTerminationLog(@TempDir Path folder) {
        terminationLog = folder.resolve("termination-log");
    }

    private void serve(boolean reused, Duration longPoll) throws IOException {
        Run.Starter starter = (request, onProgress) -> {
            var run = new FakeRun(request, onProgress);
            runs.add(run);
            return run;
        };
        driver = new Driver(starter, new TerminationMessage(terminationLog), reused);
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        server = new DriverServer(address, "s3cret", driver, new DriverServer.Limits(10_000, longPoll));
    }

    @AfterEach
    void stop() throws InterruptedException {
        runs.forEach(run -> run.enter(UpdateState.Canceled));
        // A run that ends writes the termination message, whose folder is about to be deleted.
        driver.cancelAll(TIMEOUT);
        server.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "s3cret", "Bearer", "Bearer s3cre", "Bearer s3crets", "Basic s3cret"})
    void onlyHealthIsServedWithoutTheToken(String authorization) throws Exception {
        serve(true, TIMEOUT);
        assertThat(call("GET", "/healthz", "", authorization).statusCode()).isEqualTo(200);
        assertThat(List.of(
                        call("PUT", "/v1/updates/a", body("a", false), authorization),
                        call("GET", "/v1/updates/a", "", authorization),
                        call("DELETE", "/v1/updates/a", "", authorization),
                        call("POST", "/v1/shutdown", "", authorization)))
                .allMatch(response -> response.statusCode() == 401);
        assertThat(runs).isEmpty();
        assertThat(driver.awaitShutdownRequest(Duration.ZERO)).isFalse();
    }

    @Test
    void takesAnUpdateBesideHalfSentRequests() throws Exception {
        serve(false, TIMEOUT);
        try (var slow = SlowClients.halfSent(server.port(), "PUT /v1/updates/b", "s3cret")) {
            assertThat(slow.answerBeside("PUT /v1/updates/a", "s3cret", body("a", false)))
                    .startsWith("HTTP/1.1 202");
        }
    }

    @Test
    void aKnownIdStartsNothingEvenAfterItsEnd() throws Exception {
        serve(false, TIMEOUT);
        assertThat(List.of(submit("a", false), submit("a", false))).containsOnly(202);
        runs.get(0).enter(UpdateState.Completed);
        assertThat(end("a").state()).isEqualTo(UpdateState.Completed);
        assertThat(submit("a", false)).isEqualTo(202);
        assertThat(runs).hasSize(1);
    }

    @Test
    void attachmentsAreServedOnceTheyAreKnown() throws Exception {
        serve(false, TIMEOUT);
        submit("a", false);
        assertThat(call("GET", "/v1/updates/a/graph", "", "Bearer s3cret").statusCode())
                .isEqualTo(404);
        runs.get(0).enter(UpdateState.Running);
        assertThat(call("GET", "/v1/updates/a/graph", "", "Bearer s3cret").body())
                .isEqualTo("{\"datasets\":[]}");
        assertThat(call("GET", "/v1/updates/a/excerpts", "", "Bearer s3cret").body())
                .contains("\"lines\":[\"SELECT\"]");
        assertThat(call("GET", "/v1/updates/a/graph", "", "").statusCode()).isEqualTo(401);
        assertThat(call("DELETE", "/v1/updates/a/graph", "", "Bearer s3cret").statusCode())
                .isEqualTo(405);
    }

    @Test
    void onlyAValidationRunsBesideAnUpdate() throws Exception {
        serve(false, TIMEOUT);
        assertThat(List.of(submit("a", false), submit("b", false), submit("check", true)))
                .containsExactly(202, 409, 202);
        runs.get(1).enter(UpdateState.Failed);
        end("check");
        assertThat(terminationLog).isEmptyFile();
        assertThat(submit("second-check", true)).isEqualTo(202);
    }

    @Test
    void aReusedDriverTakesTheNextUpdateAndForgetsTheLastResult() throws Exception {
        serve(true, TIMEOUT);
        submit("a", false);
        runs.get(0).enter(UpdateState.Completed);
        end("a");
        assertThat(terminationMessage().path("id").asText()).isEqualTo("a");
        assertThat(submit("b", false)).isEqualTo(202);
        assertThat(terminationLog).isEmptyFile();
    }

    @Test
    void anyOtherDriverClosesAfterItsUpdateAndWaitsForCollection() throws Exception {
        serve(false, TIMEOUT);
        submit("a", false);
        runs.get(0).enter(UpdateState.Completed);
        driver.awaitClosing();
        assertThat(submit("b", false)).isEqualTo(503);
        assertThat(end("a").state()).isEqualTo(UpdateState.Completed);
        assertThat(driver.awaitShutdownRequest(Duration.ofMillis(1))).isFalse();
        var shutdown = HTTP.sendAsync(request("POST", "/v1/shutdown", "", TOKEN), HttpResponse.BodyHandlers.ofString());
        assertThat(driver.awaitShutdownRequest(TIMEOUT)).isTrue();
        server.close();
        assertThat(shutdown.get().statusCode()).isEqualTo(202);
    }

    @ParameterizedTest
    @CsvSource({"Failed, 1", "Completed, 0", "Canceled, 0"})
    void thePodEndsInAnErrorIfItsUpdateFailed(UpdateState state, int exitCode) throws Exception {
        serve(false, TIMEOUT);
        submit("a", false);
        submit("check", true);
        runs.get(0).enter(state);
        end("a");
        runs.get(1).enter(UpdateState.Failed);
        driver.awaitClosing();

        assertThat(driver.exitCode()).isEqualTo(exitCode);
    }

    @Test
    void aPollWaitsForTheNextReport() throws Exception {
        serve(true, TIMEOUT);
        submit("a", false);
        var next = HTTP.sendAsync(
                request("GET", "/v1/updates/a?after=0", "", TOKEN), HttpResponse.BodyHandlers.ofString());
        assertThat(call("GET", "/v1/updates/a", "", TOKEN).headers().firstValue("ETag"))
                .hasValue("\"0\"");
        runs.get(0).enter(UpdateState.Running);
        assertThat(next.get().headers().firstValue("ETag")).hasValue("\"1\"");
        assertThat(next.get().body()).contains("\"state\":\"Running\"");
    }

    @Test
    void aPollEndsWithTheSameReportWhenNothingChanges() throws Exception {
        serve(true, Duration.ofMillis(20));
        submit("a", false);
        var response = call("GET", "/v1/updates/a?after=%220%22", "", TOKEN);
        assertThat(response.statusCode()).isEqualTo(200);
        assertThat(response.headers().firstValue("ETag")).hasValue("\"0\"");
    }

    @Test
    void deleteCancels() throws Exception {
        serve(true, TIMEOUT);
        submit("a", false);
        assertThat(call("DELETE", "/v1/updates/a", "", TOKEN).statusCode()).isEqualTo(202);
        assertThat(end("a").state()).isEqualTo(UpdateState.Canceled);
    }

    @Test
    void badRequestsAreRefusedWithoutQuotingThem() throws Exception {
        serve(true, TIMEOUT);
        var broken = call("PUT", "/v1/updates/a", "{\"attempt\": hunter2}", TOKEN);
        assertThat(broken.statusCode()).isEqualTo(400);
        assertThat(broken.body()).doesNotContain("hunter2");
        assertThat(Stream.of(
                                call("PUT", "/v1/updates/a", body("b", false), TOKEN),
                                call("PUT", "/v1/updates/a", "{\"id\": \"a\"}", TOKEN),
                                call("PUT", "/v1/updates/a", " ".repeat(10_001), TOKEN),
                                call("GET", "/v1/updates/a", "", TOKEN),
                                call("POST", "/v1/updates/a", "", TOKEN),
                                call("GET", "/v2", "", TOKEN))
                        .map(HttpResponse::statusCode))
                .containsExactly(400, 400, 413, 404, 405, 404);
        assertThat(runs).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void terminationFailsARunningUpdateEvenIfItCannotStop(boolean stuck) throws Exception {
        serve(true, TIMEOUT);
        submit("a", false);
        runs.get(0).stuck = stuck;
        driver.abandonAll(stuck ? Duration.ofMillis(20) : TIMEOUT);
        assertThat(terminationMessage().path("state").asText()).isEqualTo("Failed");
        assertThat(terminationMessage().path("reason").asText()).isEqualTo("DriverLost");
        assertThat(runs.get(0).report().state().isFinal()).isEqualTo(!stuck);
        assertThat(submit("b", false)).isEqualTo(503);
    }

    @Test
    void terminationIsNotMistakenForACancelByTheThreadThatItWakes() throws Exception {
        serve(true, TIMEOUT);
        submit("a", false);
        var main = new FutureTask<>(() -> {
            driver.awaitClosing();
            driver.cancelAll(TIMEOUT);
            return runs.get(0).report().state();
        });
        new Thread(main).start();
        driver.abandonAll(TIMEOUT);
        assertThat(main.get()).isEqualTo(UpdateState.Failed);
    }

    @Test
    void terminationKeepsTheResultOfAnUpdateThatHasEnded() throws Exception {
        serve(false, TIMEOUT);
        submit("a", false);
        runs.get(0).enter(UpdateState.Completed);
        driver.abandonAll(TIMEOUT);
        assertThat(terminationMessage().path("state").asText()).isEqualTo("Completed");
    }

    private JsonNode terminationMessage() throws IOException {
        return Json.MAPPER.readTree(terminationLog.toFile());
    }

    private Report end(String id) throws Exception {
        driver.find(id).orElseThrow().awaitEnd(TIMEOUT);
        return Json.MAPPER.readValue(call("GET", "/v1/updates/" + id, "", TOKEN).body(), Report.class);
    }

    private int submit(String id, boolean validateOnly) throws Exception {
        return call("PUT", "/v1/updates/" + id, body(id, validateOnly), TOKEN).statusCode();
    }

    private static String body(String id, boolean validateOnly) throws IOException {
        return Json.MAPPER.writeValueAsString(FakeRun.request(id, validateOnly, "/lake"));
    }

    private HttpResponse<String> call(String method, String path, String body, String authorization) throws Exception {
        return HTTP.send(request(method, path, body, authorization), HttpResponse.BodyHandlers.ofString());
    }

    private HttpRequest request(String method, String path, String body, String authorization) {
        var request = HttpRequest.newBuilder(URI.create("http://localhost:" + server.port() + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        return (authorization.isEmpty() ? request : request.header("Authorization", authorization)).build();
    }
}
