package dev.millrace.operator.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.millrace.access.Reviews;
import dev.millrace.access.Servers;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.operator.console.Assets.Content;
import dev.millrace.protocol.Json;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The console's port. It has few threads, and none of them the operator's, so that visitors cannot delay an update. */
public final class ConsoleServer implements AutoCloseable {
    public static final int PORT = 8090;

    private static final Logger LOG = LoggerFactory.getLogger(ConsoleServer.class);
    private static final int THREADS = 8;
    private static final int MAX_URL = 2048;
    private static final String API = "/api/";

    /** With Trusted Types required and no policy allowed, the browser refuses to parse any string as HTML. */
    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
                    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                            + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
                            + " require-trusted-types-for 'script'; trusted-types 'none'",
            "X-Content-Type-Options", "nosniff",
            "Cross-Origin-Resource-Policy", "same-origin",
            "Referrer-Policy", "no-referrer",
            "Cache-Control", "no-store");

    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    private final HttpServer server;
    private final BooleanSupplier ready;
    private final Reviews reviews;
    private final ConsoleApi api;

    /** @param ready whether the cluster's caches are filled */
    public ConsoleServer(
            Cluster cluster,
            BooleanSupplier ready,
            boolean acceptsApiTokens,
            InetSocketAddress address,
            InstantSource clock)
            throws IOException {
        this.ready = ready;
        reviews = new Reviews(cluster.client(), Servers.CONSOLE, acceptsApiTokens, clock);
        api = new ConsoleApi(cluster);
        server = HttpServer.create(address, 0);
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    public InetSocketAddress address() {
        return server.getAddress();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            HEADERS.forEach(exchange.getResponseHeaders()::set);
            try {
                reply(exchange, 200, content(exchange));
            } catch (Refusal refusal) {
                refuse(exchange, refusal.code(), requireNonNullElse(refusal.getMessage(), ""));
            } catch (RuntimeException e) {
                LOG.warn("The console could not answer a request", e);
                refuse(
                        exchange,
                        e instanceof KubernetesClientException ? 502 : 500,
                        "The operator could not find the answer. Its log says why.");
            }
        }
    }

    private Content content(HttpExchange exchange) throws IOException {
        var headers = exchange.getRequestHeaders();
        var uri = exchange.getRequestURI();
        if (!exchange.getRequestMethod().equals("GET")) {
            exchange.getResponseHeaders().set("Allow", "GET");
            throw new Refusal(405, "The console only reads.");
        } else if (uri.toString().length() > MAX_URL) {
            throw new Refusal(414, "The address is over " + MAX_URL + " characters. Use shorter filters.");
        } else if (!uri.getRawPath().startsWith(API)) {
            return Assets.at(uri.getRawPath());
        }
        var viewer = Viewer.of(reviews, headers.getFirst("Authorization"));
        if (!ready.getAsBoolean()) {
            throw new Refusal(503, "The operator is starting.");
        }
        var query = parameters(requireNonNullElse(uri.getRawQuery(), ""));
        return json(api.answer(uri.getRawPath().substring(API.length()), query, viewer));
    }

    private static Map<String, String> parameters(String query) {
        return Arrays.stream(query.split("&", -1))
                .map(pair -> pair.split("=", 2))
                .filter(pair -> pair.length == 2 && !pair[1].isEmpty())
                .collect(Collectors.toMap(
                        pair -> pair[0], pair -> URLDecoder.decode(pair[1], UTF_8), (first, last) -> last));
    }

    private static void refuse(HttpExchange exchange, int code, String message) throws IOException {
        if (code == 401) {
            exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
        }
        reply(exchange, code, json(Map.of("message", message)));
    }

    private static Content json(Object value) throws IOException {
        return new Content("application/json", Json.MAPPER.writeValueAsBytes(value));
    }

    private static void reply(HttpExchange exchange, int code, Content content) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", content.type());
        exchange.sendResponseHeaders(code, content.bytes().length);
        exchange.getResponseBody().write(content.bytes());
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
