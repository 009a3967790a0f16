package com.example.feed;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import dev.millrace.connector.contract.SourceContract;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

class FeedConnectorTest extends SourceContract {
    private static final String TOKEN = "for-tests";

    private final List<Map<String, String>> rows = new CopyOnWriteArrayList<>();
    private HttpServer server;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            String authorization = exchange.getRequestHeaders().getFirst("Authorization");
            boolean known = authorization.equals("Bearer " + TOKEN);
            exchange.sendResponseHeaders(known ? 200 : 401, 0);
            new ObjectMapper()
                    .writeValue(
                            exchange.getResponseBody(),
                            known ? page(exchange.getRequestURI().getQuery()) : authorization);
        });
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private Map<String, Object> page(String query) {
        String[] parts = query.split("limit=|&after=", -1);
        int from = parts.length > 2 ? Integer.parseInt(parts[2]) : 0;
        int to = Math.min(rows.size(), from + Integer.parseInt(parts[1]));
        List<String> fields =
                rows.stream().flatMap(row -> row.keySet().stream()).distinct().toList();
        var values = rows.subList(from, to).stream()
                .map(row -> fields.stream().map(row::get).toList())
                .toList();
        return Map.of("fields", fields, "rows", values, "next", String.valueOf(to));
    }

    @Override
    protected Map<String, Object> flow() {
        return withToken(TOKEN);
    }

    @Override
    protected void add(Map<String, String> row) {
        rows.add(row);
    }

    /** The server repeats a token that it does not know. */
    @Override
    protected Map<String, Object> failingFlow(String secretReference) {
        return withToken(secretReference);
    }

    private Map<String, Object> withToken(String token) {
        return source(
                "feed", Map.of("url", "http://127.0.0.1:" + server.getAddress().getPort() + "/", "token", token));
    }
}
