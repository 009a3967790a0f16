package dev.millrace.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** Connections to a server on loopback that have sent something, and then neither send nor read. */
public final class SlowClients implements AutoCloseable {
    public static final int COUNT = 500;

    /** Below a server's own timeout, so that no answer is owed to the slow clients having been dropped. */
    private static final int TIMEOUT_MILLIS = 45_000;

    private final List<Socket> sockets = new ArrayList<>();
    private final int port;

    /** They take turns among the texts. */
    public SlowClients(int port, String... texts) throws IOException {
        this.port = port;
        for (int i = 0; i < COUNT; i++) {
            sockets.add(open(port, texts[i % texts.length]));
        }
    }

    /** Half of them stop within the headers, and half after the first of 1,000 bytes of a body. */
    public static SlowClients halfSent(int port, String route, String token) throws IOException {
        String head = head(route, token);
        return new SlowClients(port, head + "Accept: ", head + "Content-Length: 1000\r\n\r\n{");
    }

    /** The whole response to a further client's whole request. */
    public String answerBeside(String route, String token, String body) throws IOException {
        String length = "Content-Length: " + body.getBytes(UTF_8).length;
        return exchange(port, head(route, token) + "Connection: close\r\n" + length + "\r\n\r\n" + body);
    }

    static String head(String route, String token) {
        return route + " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + token + "\r\n";
    }

    /** All that the server sends until it closes the connection. */
    static String exchange(int port, String text) throws IOException {
        try (Socket socket = open(port, text)) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    static Socket open(int port, String text) throws IOException {
        var socket = new Socket();
        socket.setReceiveBufferSize(4096);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), TIMEOUT_MILLIS);
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return socket;
    }

    @Override
    public void close() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
