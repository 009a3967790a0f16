package dev.millrace.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlowClientsTest extends ServerCase {
    private static final Duration BRIEF = Duration.ofMillis(200);

    /** More than a socket's buffers take. */
    private static final Response LARGE = Response.of(200, "text/plain", new byte[16 << 20]);

    @Test
    void halfSentRequestsHoldNoThreadAndOnlyTheirBytes() throws IOException {
        serve(this::echo);
        try (var slow = SlowClients.halfSent(server.port(), "POST /", "t")) {
            await().atMost(MINUTE).until(() -> memory.availablePermits() == MEMORY - SlowClients.COUNT / 2);
            assertThat(slow.answerBeside("POST /", "t", "hello")).endsWith("hello\n");
        }
        await().until(() -> memory.availablePermits() == MEMORY);
    }

    @Test
    void slowReadersHoldNoThread() throws IOException {
        var begun = new AtomicInteger();
        serve(request -> begun.incrementAndGet() <= SlowClients.COUNT ? LARGE : Response.text(200, "hello"));
        try (var slow = new SlowClients(server.port(), GET + "\r\n")) {
            await().atMost(MINUTE).until(() -> begun.get() == SlowClients.COUNT);
            assertThat(slow.answerBeside("GET /", "t", "")).endsWith("hello\n");
        }
    }

    @Test
    void dropsTheSlowestReaderOnceUnsentResponsesFillTheirShareOfTheHeap() throws IOException {
        serve(request -> LARGE);
        var readers = new ArrayList<Socket>();
        while ((long) readers.size() * LARGE.body().length
                <= Runtime.getRuntime().maxMemory() / 4) {
            readers.add(open(GET + CLOSE + "\r\n"));
            assertThat(status(readers.get(readers.size() - 1))).isEqualTo("HTTP/1.1 200");
        }

        assertThat(rest(readers.get(0))).isLessThan(LARGE.body().length);
        assertThat(rest(readers.get(1))).isGreaterThan(LARGE.body().length);
        for (Socket reader : readers) {
            reader.close();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "POST /",
                "POST / HTTP/1.1\r\nHost: t\r\nAccept: ",
                "POST / HTTP/1.1\r\nHost: t\r\nContent-Length: 2000\r\n\r\n",
                "POST / HTTP/1.1\r\nHost: t\r\nContent-Length: 9000\r\n\r\n",
                "POST / HTTP/1.1\r\nHost: t\r\n\r\nPOST /"
            })
    void cutsOffAClientThatTrickles(String start) throws IOException {
        serve(BRIEF, null, this::echo);
        try (Socket socket = open(start)) {
            assertThatThrownBy(() -> trickle(socket)).isInstanceOf(SocketException.class);
        }
        await().until(() -> memory.availablePermits() == MEMORY);
    }

    @Test
    void cutsOffAClientThatDoesNotRead() throws IOException {
        serve(BRIEF, null, request -> LARGE);
        try (Socket socket = open(GET + "\r\n")) {
            assertThatThrownBy(() -> trickle(socket)).isInstanceOf(SocketException.class);
        }
    }

    @Test
    void aHandlerHasNoDeadline() throws IOException {
        Duration timeout = Duration.ofSeconds(2);
        serve(timeout, null, request -> {
            Thread.sleep(timeout.plus(BRIEF).toMillis());
            return new Reply.AfterBody(limit, body -> {
                Thread.sleep(BRIEF.toMillis());
                return Response.text(200, "late");
            });
        });

        assertThat(post("x")).endsWith("late\n");
    }

    /** For half a minute, and never so much that a limit of size is reached. */
    private static void trickle(Socket socket) throws IOException, InterruptedException {
        for (int i = 0; i < 1_500; i++) {
            socket.getOutputStream().write('x');
            Thread.sleep(20);
        }
    }

    private static long rest(Socket socket) throws IOException {
        return socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    }
}
