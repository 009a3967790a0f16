package dev.millrace.engine.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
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

    @Test
    void aBulkDeleteHasTheChecksumThatMinioDemands() {
        var folder = new Path(storage.root(), "folder");
        storage.files().write(new Path(folder, "a"), "");
        storage.files().write(new Path(folder, "b"), "");
        storage.files().delete(folder);
        assertThat(objects.keySet()).noneMatch(key -> key.contains("folder"));
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            byte[] body = exchange.getRequestBody().readAllBytes();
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
                case "POST" -> deleteAll(exchange, body);
                default -> answer(exchange, 200, list(exchange.getRequestURI()));
            }
        }
    }

    private String list(URI request) {
        String prefix = request.getQuery().replaceFirst(".*prefix=([^&]*).*", "$1");
        return objects.keySet().stream()
                .map(FaultyS3Test::withoutBucket)
                .filter(key -> key.startsWith(prefix))
                .map(
                        "<Contents><Key>%s</Key><Size>0</Size><LastModified>2026-01-01T00:00:00Z</LastModified></Contents>"
                                ::formatted)
                .collect(Collectors.joining(
                        "", "<ListBucketResult><IsTruncated>false</IsTruncated>", "</ListBucketResult>"));
    }

    private void deleteAll(HttpExchange exchange, byte[] body) throws IOException {
        if (Base64.getEncoder()
                .encodeToString(DigestUtils.md5(body))
                .equals(exchange.getRequestHeaders().getFirst("Content-MD5"))) {
            objects.keySet().removeIf(key -> new String(body, UTF_8).contains("<Key>" + withoutBucket(key) + "</Key>"));
            answer(exchange, 200, "<DeleteResult/>");
        } else {
            answer(exchange, 400, "<Error><Code>MissingContentMD5</Code></Error>");
        }
    }

    private static String withoutBucket(String path) {
        return path.replaceFirst("/[^/]*/", "");
    }

    private static void answer(HttpExchange exchange, int status, String xml) throws IOException {
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write(xml.getBytes(UTF_8));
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
