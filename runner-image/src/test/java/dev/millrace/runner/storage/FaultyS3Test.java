package dev.millrace.runner.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Faults that a real server cannot be asked for, from one that keeps only each object's headers. */
class FaultyS3Test {
    private final Map<String, Headers> objects = new ConcurrentHashMap<>();
    private final AtomicInteger refusals = new AtomicInteger();
    private final AtomicBoolean losesNextReply = new AtomicBoolean();
    private volatile boolean ignoresConditions;
    private HttpServer server;
    private Storage storage;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::serve);
        server.start();
        String endpoint = "http://127.0.0.1:" + server.getAddress().getPort();
        storage = Storage.at("s3a://" + UUID.randomUUID(), SeaweedFs.hadoop(endpoint));
    }

    @AfterEach
    void stop() throws IOException {
        storage.root().getFileSystem(storage.hadoop()).close();
        server.stop(0);
    }

    @Test
    void aWriteWhoseReplyWasLostIsNotTakenForARivals() {
        var file = new Path(storage.root(), "commit");
        losesNextReply.set(true);

        assertThat(storage.files().create(file, "same")).isTrue();
        assertThat(refusals).hasValue(1);
        assertThat(storage.files().create(file, "same")).isFalse();
    }

    @Test
    void refusesAServerThatIgnoresConditions() {
        ignoresConditions = true;
        assertThatThrownBy(storage::initialize).hasMessageContaining("ignores conditional writes");
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.getRequestBody().readAllBytes();
            String key = exchange.getRequestURI().getPath();
            switch (exchange.getRequestMethod()) {
                case "PUT" -> exchange.sendResponseHeaders(put(key, exchange.getRequestHeaders()), -1);
                case "HEAD" -> {
                    objects.getOrDefault(key, new Headers()).forEach((name, values) -> {
                        if (name.startsWith("X-amz-meta-")) {
                            exchange.getResponseHeaders().put(name, values);
                        }
                    });
                    exchange.getResponseHeaders().set("Content-Length", "0");
                    exchange.getResponseHeaders().set("Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT");
                    exchange.sendResponseHeaders(objects.containsKey(key) ? 200 : 404, -1);
                }
                default -> {
                    exchange.sendResponseHeaders(200, 0);
                    exchange.getResponseBody()
                            .write("<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"
                                    .getBytes(UTF_8));
                }
            }
        }
    }

    private int put(String key, Headers headers) {
        if (objects.containsKey(key) && headers.containsKey("If-None-Match") && !ignoresConditions) {
            refusals.incrementAndGet();
            return 412;
        }
        objects.put(key, headers);
        return losesNextReply.getAndSet(false) ? 502 : 200;
    }
}
