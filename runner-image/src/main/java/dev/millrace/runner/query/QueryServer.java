package dev.millrace.runner.query;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.millrace.access.Reviews;
import dev.millrace.access.Servers;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.QueryApi;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP side of the query service. A refusal is a {@link Problem}, as JSON. */
public final class QueryServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(QueryServer.class);
    private static final int LARGEST_REQUEST = 256 << 10;
    private static final int SPARE_THREADS = 32;

    private final QueryRunner runner;
    private final Function<String, Optional<Caller>> callers;
    private final ExecutorService threads;
    private final HttpServer server;

    /** It serves from now on. The function tells whose a token is. */
    public QueryServer(
            InetSocketAddress address, QueryApi.Settings settings, Function<String, Optional<Caller>> callers)
            throws IOException {
        this.runner = new QueryRunner(settings);
        this.callers = callers;
        this.threads = Executors.newFixedThreadPool(settings.maxConcurrent() + SPARE_THREADS);
        this.server = HttpServer.create(address, 0);
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    public int port() {
        return server.getAddress().getPort();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            String route =
                    exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
            if (route.equals("GET /healthz")) {
                answer(exchange, runner.isHealthy() ? 200 : 503, Map.of());
            } else if (route.equals("POST " + QueryApi.PATH)) {
                query(exchange);
            } else {
                answer(
                        exchange,
                        404,
                        new Problem(
                                Reason.ResourceNotFound,
                                "There is no such route.",
                                "Send queries to POST " + QueryApi.PATH + ".",
                                null));
            }
        }
    }

    private void query(HttpExchange exchange) throws IOException {
        try {
            Optional<Caller> caller = Reviews.bearer(
                            exchange.getRequestHeaders().getFirst("Authorization"))
                    .flatMap(callers);
            if (caller.isPresent()) {
                answer(exchange, 200, runner.run(caller.get(), request(exchange)));
            } else {
                exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
                answer(
                        exchange,
                        401,
                        new Problem(
                                Reason.AccessDenied,
                                "The query service does not accept this token.",
                                "Send one that is made for it and has not expired: kubectl create token ACCOUNT --audience "
                                        + Servers.QUERY,
                                null));
            }
        } catch (ProblemException e) {
            answer(exchange, status(e.problem().reason()), e.problem());
        } catch (KubernetesClientException e) {
            LOG.error("A token could not be reviewed: {}", e.getCode());
            answer(
                    exchange,
                    503,
                    new Problem(
                            Reason.ClusterUnavailable,
                            "Kubernetes did not say whose token this is.",
                            "Try again shortly.",
                            null));
        }
    }

    private static QueryApi.Request request(HttpExchange exchange) throws IOException {
        byte[] body = exchange.getRequestBody().readNBytes(LARGEST_REQUEST + 1);
        if (body.length > LARGEST_REQUEST) {
            throw new ProblemException(
                    Reason.LimitExceeded,
                    "The request has more than %d KiB.".formatted(LARGEST_REQUEST >> 10),
                    "Shorten the query.");
        }
        try {
            return Optional.ofNullable(Json.MAPPER.readValue(body, QueryApi.Request.class))
                    .filter(request -> request.statement() != null)
                    .orElseThrow(QueryServer::malformed);
        } catch (IOException e) {
            throw malformed();
        }
    }

    private static ProblemException malformed() {
        return new ProblemException(
                Reason.InvalidOption,
                "The request is not understood.",
                "Send JSON such as {\"statement\": \"SELECT 1\"}.");
    }

    private static int status(Reason reason) {
        return switch (reason) {
            case AccessDenied -> 403;
            case QuotaExceeded -> 429;
            case InternalError -> 500;
            case TimedOut -> 504;
            default -> reason.isRetryable() ? 503 : 400;
        };
    }

    private static void answer(HttpExchange exchange, int status, Object body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.getResponseHeaders().set("Cache-Control", "no-store");
        exchange.sendResponseHeaders(status, 0);
        Json.MAPPER.writeValue(exchange.getResponseBody(), body);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
