package dev.millrace.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class BodyTest extends ServerCase {
    @Test
    void takesABodyUpToTheLimitWithOrWithoutALength() throws IOException {
        serve(this::echo);
        String most = "x".repeat(2_000);
        String chunks = POST + CLOSE + "Transfer-Encoding: chunked\r\n\r\n7d0\r\n" + most + "\r\n";

        assertThat(post(most)).startsWith("HTTP/1.1 200").endsWith("\r\n" + most + "\n");
        assertThat(exchange(chunks + "0\r\n\r\n")).startsWith("HTTP/1.1 200").endsWith("\r\n" + most + "\n");
        assertThat(post(most + "x")).startsWith("HTTP/1.1 413").contains("at most 2000 bytes");
        assertThat(exchange(chunks + "1\r\nx\r\n0\r\n\r\n")).startsWith("HTTP/1.1 413");
        assertThat(memory.availablePermits()).isEqualTo(MEMORY);
    }

    @Test
    void holdsMemoryOnlyForWhatWasSentAndUntilTheClientGoes() throws IOException {
        serve(this::echo);
        String begun = POST + "Content-Length: 2000\r\n\r\n" + "x".repeat(1_900);
        try (Socket first = open(begun);
                Socket second = open(begun)) {
            await().until(() -> memory.availablePermits() == 1_200);
            assertThat(post("x".repeat(1_200))).startsWith("HTTP/1.1 200");
            assertThat(post("x".repeat(1_201))).startsWith("HTTP/1.1 429");
            assertThat(exchange(POST + CLOSE + "Transfer-Encoding: chunked\r\n\r\n7d0\r\n" + "x".repeat(2_000)
                            + "\r\n0\r\n\r\n"))
                    .startsWith("HTTP/1.1 429");

            first.getOutputStream().write(new byte[100]);
            assertThat(status(first)).isEqualTo("HTTP/1.1 200");
            second.shutdownOutput();
            assertThat(status(second)).isEqualTo("HTTP/1.1 400");
        }
        assertThat(memory.availablePermits()).isEqualTo(MEMORY);
    }

    @Test
    void limitsTheDecodedFormToo() throws IOException {
        serve(request -> new Reply.AfterBody(limit, body -> {
            body.decode(size ->
                    new ByteArrayInputStream(new byte[Integer.parseInt(new String(size.readAllBytes(), UTF_8))]));
            return Response.text(200, body.content().remaining() + " of " + (MEMORY - memory.availablePermits()));
        }));

        assertThat(post("2000")).endsWith("2000 of 2000\n");
        assertThat(post("2001")).startsWith("HTTP/1.1 413");
        assertThat(post("none")).startsWith("HTTP/1.1 500");
        assertThat(memory.availablePermits()).isEqualTo(MEMORY);
    }

    @Test
    void refusesBeforeTheBodyAndStillLetsItsSenderFinish() throws IOException {
        serve(request -> Response.text(request.method().equals("GET") ? 200 : 401, "so"));
        int large = 32 << 20;

        try (Socket socket = open(POST + "Content-Length: " + large + "\r\n\r\n")) {
            assertThat(status(socket)).isEqualTo("HTTP/1.1 401");
            socket.getOutputStream().write(new byte[large]);
            socket.getOutputStream().write((GET + CLOSE + "\r\n").getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .contains("WWW-Authenticate: Bearer", "HTTP/1.1 200");
        }
    }

    @Test
    void invitesOnlyABodyThatItWillTake() throws IOException {
        serve(this::echo);
        String asking = POST + "Expect: 100-continue\r\nContent-Length: ";

        assertThat(exchange(asking + "2001\r\n\r\n")).startsWith("HTTP/1.1 413").doesNotContain("Continue");
        try (Socket socket = open(asking + "2\r\n" + CLOSE + "\r\n")) {
            assertThat(status(socket)).isEqualTo("HTTP/1.1 100");
            socket.getOutputStream().write("hi".getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .endsWith("hi\n");
        }
    }
}
