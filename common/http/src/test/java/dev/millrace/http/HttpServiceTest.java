package dev.millrace.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.BindException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.zip.GZIPOutputStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpServiceTest extends ServerCase {
    @Test
    void everyErrorIsJsonWithTheServersHeadersAndTellsNothingPrivate() throws IOException {
        serve(new Routes() {
            @Override
            public Reply handle(Request request) {
                throw request.method().equals("GET")
                        ? new HttpException(404, "No \"such\" page.")
                        : new IllegalStateException("private");
            }

            @Override
            public Map<String, String> headers() {
                return Map.of("Cache-Control", "no-store");
            }
        });
        var answers = List.of(
                exchange(GET + CLOSE + "\r\n"),
                post(""),
                exchange(GET + "private\0\r\n\r\n"),
                exchange("GET /?private=| HTTP/1.0\r\n\r\n"),
                exchange(GET + "Cookie: " + "private".repeat(4_700) + "\r\n\r\n"),
                exchange(GET + "a: private\r\n".repeat(200) + "\r\n"));

        assertThat(answers)
                .map(answer -> answer.substring(9, 12))
                .containsExactly("404", "500", "400", "400", "431", "431");
        assertThat(answers.get(0)).endsWith("{\"message\":\"No \\\"such\\\" page.\"}");
        assertThat(answers.get(1)).endsWith("{\"message\":\"The sample failed. Its log says why.\"}");
        assertThat(answers)
                .allSatisfy(answer -> assertThat(answer)
                        .contains("Content-Type: application/json", "Cache-Control: no-store", "\r\n\r\n{\"message\":")
                        .doesNotContain("private", "Server:", "etty"));
    }

    @Test
    void readsEachBearerTokenOfAConnectionAsItWasSent() throws IOException {
        serve(request -> Response.text(
                200,
                "is " + request.hasBearerToken("t") + " of "
                        + request.bearerToken().orElse("").length()));
        String longest = "x".repeat(16 << 10);
        var requests = new StringBuilder();
        for (String token : List.of("t", "T", "tt", "", longest, longest + "x")) {
            requests.append(SlowClients.head("GET /", token))
                    .append("a: b\r\n".repeat(100))
                    .append("\r\n");
        }

        assertThat(exchange(requests + "GET / HTTP/1.0\r\nauthorization: bearer  t\r\n\r\n")
                        .lines())
                .filteredOn(line -> line.startsWith("is "))
                .containsExactly(
                        "is true of 1",
                        "is false of 1",
                        "is false of 2",
                        "is false of 0",
                        "is false of 16384",
                        "is false of 0",
                        "is true of 1");
    }

    @Test
    void leavesThePathAsItWasSent() throws IOException {
        serve(request -> Response.text(200, request.uri().getPath()));

        assertThat(exchange("GET /a/../%60b%2F%25;c+%60//d?e HTTP/1.0\r\n\r\n")).endsWith("\r\n/a/../`b/%;c+`//d\n");
    }

    @Test
    void unpacksGzipForAClientThatTakesNone() throws IOException {
        var packed = new ByteArrayOutputStream();
        try (var gzip = new GZIPOutputStream(packed)) {
            gzip.write("plain".repeat(20_000).getBytes(UTF_8));
        }
        serve(request -> Response.of(200, "text/plain", packed.toByteArray()).with("Content-Encoding", "gzip"));

        assertThat(exchange("GET / HTTP/1.0\r\n\r\n")).doesNotContain("gzip").endsWith("\r\n" + "plain".repeat(20_000));
        assertThat(exchange(GET + CLOSE + "Accept-Encoding: br, gzip;q=0.5\r\n\r\n"))
                .contains("Content-Encoding: gzip", "Content-Length: " + packed.size());
    }

    @Test
    void servesTlsBesideClientsThatNeverShakeHands(@TempDir Path folder) throws Exception {
        SSLContext tls = selfSigned(folder.resolve("keys.p12"));
        serve(MINUTE, tls, this::echo);
        var request = HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + server.port()))
                .timeout(MINUTE.dividedBy(2))
                .POST(HttpRequest.BodyPublishers.ofString("hello"))
                .build();

        try (var slow = new SlowClients(server.port(), "", "\u0016\u0003\u0001")) {
            assertThat(HttpClient.newBuilder()
                            .sslContext(tls)
                            .build()
                            .send(request, BodyHandlers.ofString())
                            .body())
                    .isEqualTo("hello\n");
            assertThat(slow.answerBeside("POST /", "t", "hello")).doesNotContain("hello");
        }
    }

    @Test
    void answersWhatItHoldsWhileItStopsAndThenFreesItsPort() throws IOException {
        serve(this::echo);
        var again = new ServerSettings("sample", loopback(server.port()), 2, 16);
        assertThatThrownBy(() -> new HttpService(again, this::echo).close()).isInstanceOf(BindException.class);

        try (Socket held = open(POST + "Content-Length: 2\r\n\r\nx")) {
            await().until(() -> memory.availablePermits() < MEMORY);
            var stopped = CompletableFuture.supplyAsync(() -> {
                Thread.currentThread().interrupt();
                server.stop(MINUTE);
                return Thread.interrupted();
            });
            await().untilAsserted(() ->
                    assertThat(post("")).startsWith("HTTP/1.1 503").contains("{\"message\":"));
            held.getOutputStream().write('x');
            assertThat(status(held)).isEqualTo("HTTP/1.1 200");
            assertThat(stopped.join()).isTrue();
        }

        server = new HttpService(again, this::echo);
        assertThat(post("back")).endsWith("back\n");
    }

    private static SSLContext selfSigned(Path file) throws Exception {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        "password",
                        "-keystore",
                        file.toString())
                .start()
                .waitFor();
        char[] password = "password".toCharArray();
        var store = KeyStore.getInstance(file.toFile(), password);
        var keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, password);
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        var tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return tls;
    }
}
