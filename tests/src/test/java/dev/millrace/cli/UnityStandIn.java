package dev.millrace.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.millrace.protocol.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** The routes of Unity Catalog's API (api/all.yaml) that Millrace calls, in memory, with the one catalog "unity". A page has one entry. */
final class UnityStandIn implements AutoCloseable {
    /** Any variable whose value is one word will do for a token. */
    static final String TOKEN_VARIABLE = "PYSPARK_PYTHON";

    private static final String BASE = "/api/2.1/unity-catalog/";

    /** By their paths, such as tables/unity.a.b. */
    final Map<String, JsonNode> objects =
            new ConcurrentSkipListMap<>(Map.of("catalogs/unity", Json.MAPPER.valueToTree(Map.of("name", "unity"))));

    final AtomicInteger writes = new AtomicInteger();
    volatile boolean failsWrites;
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    UnityStandIn() throws IOException {
        server.createContext(BASE, exchange -> {
            try (exchange) {
                route(exchange, exchange.getRequestURI().getPath().substring(BASE.length()));
            }
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void route(HttpExchange exchange, String path) throws IOException {
        String method = exchange.getRequestMethod();
        if (!("Bearer " + System.getenv(TOKEN_VARIABLE))
                .equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            error(exchange, 401, "UNAUTHENTICATED");
        } else if (!method.equals("GET") && failsWrites) {
            error(exchange, 500, "INTERNAL");
        } else if (method.equals("POST")) {
            create(exchange, path, Json.MAPPER.readTree(exchange.getRequestBody()));
        } else if (!path.contains("/")) {
            list(exchange, path);
        } else if (!objects.containsKey(path)) {
            error(exchange, 404, "NOT_FOUND");
        } else if (method.equals("DELETE")) {
            writes.incrementAndGet();
            objects.remove(path);
            answer(exchange, 200, Map.of());
        } else {
            answer(exchange, 200, objects.get(path));
        }
    }

    private void create(HttpExchange exchange, String kind, JsonNode body) throws IOException {
        boolean isTable = kind.equals("tables");
        String parent = body.path("catalog_name").asText()
                + (isTable ? "." + body.path("schema_name").asText() : "");
        boolean complete = !isTable
                || (Stream.of("table_type", "data_source_format", "columns", "storage_location")
                                .allMatch(body::hasNonNull)
                        && body.get("columns")
                                .valueStream()
                                .allMatch(column ->
                                        !column.get("type_name").asText().contains("unknown")));
        if (!complete) {
            error(exchange, 400, "INVALID_ARGUMENT");
        } else if (!objects.containsKey((isTable ? "schemas/" : "catalogs/") + parent)) {
            error(exchange, 404, "NOT_FOUND");
        } else if (objects.putIfAbsent(
                        kind + "/" + parent + "." + body.get("name").asText(), body)
                != null) {
            error(exchange, 409, "ALREADY_EXISTS");
        } else {
            writes.incrementAndGet();
            answer(exchange, 200, body);
        }
    }

    private void list(HttpExchange exchange, String kind) throws IOException {
        Map<String, String> query = Splitter.on('&')
                .withKeyValueSeparator('=')
                .split(exchange.getRequestURI().getQuery());
        String parent = query.get("catalog_name") + (kind.equals("tables") ? "." + query.get("schema_name") : "");
        List<JsonNode> all = objects.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(kind + "/" + parent + "."))
                .map(Map.Entry::getValue)
                .toList();
        int page = Integer.parseInt(query.getOrDefault("page_token", "0"));
        answer(
                exchange,
                200,
                page + 1 < all.size()
                        ? Map.of(kind, List.of(all.get(page)), "next_page_token", String.valueOf(page + 1))
                        : Map.of(kind, all.subList(page, all.size())));
    }

    private static void error(HttpExchange exchange, int status, String code) throws IOException {
        answer(exchange, status, Map.of("error_code", code, "message", code));
    }

    private static void answer(HttpExchange exchange, int status, Object body) throws IOException {
        exchange.sendResponseHeaders(status, 0);
        Json.MAPPER.writeValue(exchange.getResponseBody(), body);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
