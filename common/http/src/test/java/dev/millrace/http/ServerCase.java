package dev.millrace.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** A server with two threads, on loopback. */
@Timeout(120)
abstract class ServerCase {
    static final Duration MINUTE = Duration.ofMinutes(1);
    static final String GET = SlowClients.head("GET /", "t");
    static final String POST = SlowClients.head("POST /", "t");
    static final String CLOSE = "Connection: close\r\n";
    static final int MEMORY = 5_000;

    final Semaphore memory = new Semaphore(MEMORY);
    final Body.Limit limit = new Body.Limit(2_000, memory);
    HttpService server;

    void serve(Routes routes) throws IOException {
        serve(MINUTE, null, routes);
    }

    void serve(Duration timeout, SSLContext tls, Routes routes) throws IOException {
        server = new HttpService(new ServerSettings("sample", loopback(0), 2, 1024, timeout, tls), routes);
    }

    @AfterEach
    void stop() {
        server.close();
    }

    static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    Reply echo(Request request) {
        return new Reply.AfterBody(
                limit, body -> Response.text(200, UTF_8.decode(body.content()).toString()));
    }

    String exchange(String text) throws IOException {
        return SlowClients.exchange(server.port(), text);
    }

    String post(String body) throws IOException {
        return exchange(POST + CLOSE + "Content-Length: " + body.length() + "\r\n\r\n" + body);
    }

    Socket open(String text) throws IOException {
        return SlowClients.open(server.port(), text);
    }

    static String status(Socket socket) throws IOException {
        return new String(socket.getInputStream().readNBytes(12), UTF_8);
    }
}
