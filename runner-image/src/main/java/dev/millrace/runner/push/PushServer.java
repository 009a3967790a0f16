package dev.millrace.runner.push;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.millrace.protocol.EndpointSettings;
import dev.millrace.protocol.Json;
import dev.millrace.report.Place;
import dev.millrace.report.ProblemException;
import dev.millrace.runner.definition.Scope;
import dev.millrace.runner.sql.Names;
import dev.millrace.runner.storage.Storage;
import dev.millrace.runner.storage.StorageSettings;
import dev.millrace.runner.storage.TableName;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP side of push ingest, in a pod of its own or beside a local run. It starts no Spark. See docs/sources/push.md. */
public final class PushServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PushServer.class);
    private static final Pattern ROUTE = Pattern.compile("(?:/zerobus)?/v1/tables/(.+)/insert");
    private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S.*)");
    private static final int LONGEST_KEY = 255;
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(20);

    /** Beyond those that hold a request, so that there are always some to say 429. */
    private static final int SPARE_THREADS = 56;

    /** What it holds at once. Past either limit it answers 429. */
    public record Limits(int requests, int bodyBytes) {
        /** Half of the heap for bodies, within reason, and room for at least one of the largest. */
        public static Limits ofHeap() {
            long share = Runtime.getRuntime().maxMemory() / 2 / Body.COPIES;
            return new Limits(200, (int) Math.max(Body.LIMIT + 1, Math.min(share, 256 << 20)));
        }
    }

    private final Scope names;
    private final List<Intake> intakes = new ArrayList<>();
    private final Limits limits;
    private final Semaphore requests;
    private final Semaphore memory;
    private final ThreadPoolExecutor threads;
    private final HttpServer server;
    private volatile boolean closing;

    /** It serves from now on. */
    public PushServer(InetSocketAddress address, EndpointSettings settings, Limits limits) throws IOException {
        Storage storage = Storage.at(settings.storage(), StorageSettings.hadoop(settings.configuration()));
        int most = limits.requests() + SPARE_THREADS;
        this.names = new Scope(settings.catalog(), settings.schema(), Map.of());
        this.limits = limits;
        this.requests = new Semaphore(limits.requests());
        this.memory = new Semaphore(limits.bodyBytes());
        this.threads = new ThreadPoolExecutor(most, most, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>());
        threads.allowCoreThreadTimeOut(true);
        try {
            settings.tables().forEach(table -> intakes.add(new Intake(settings, table, storage)));
            storage.initialize();
            this.server = HttpServer.create(address, most);
        } catch (IOException | RuntimeException e) {
            intakes.forEach(Intake::close);
            throw e;
        }
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    public int port() {
        return server.getAddress().getPort();
    }

    /** The path of each table. */
    public List<String> paths() {
        return intakes.stream()
                .map(intake -> "/v1/tables/" + intake.table() + "/insert")
                .toList();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            try {
                route(exchange);
            } catch (Refusal refusal) {
                refuse(exchange, refusal);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } catch (RuntimeException e) {
                LOG.error("A request failed.", e);
                refuse(exchange, new Refusal(Refusal.Code.INTERNAL_ERROR, "The endpoint failed. Its log says why."));
            }
        }
    }

    private void route(HttpExchange exchange) throws IOException, InterruptedException, Refusal {
        String path = String.valueOf(exchange.getRequestURI().getPath());
        Matcher route = ROUTE.matcher(path);
        if (closing) {
            throw new Refusal(
                    Refusal.Code.UNAVAILABLE,
                    "This endpoint is stopping, and has stored nothing of this request. Send it again.");
        } else if (path.equals("/healthz")) {
            answer(exchange, 200, Json.MAPPER.createObjectNode());
            return;
        } else if (!route.matches()) {
            throw new Refusal(
                    Refusal.Code.NOT_FOUND, "There is no such route. Rows go to POST /v1/tables/TABLE/insert.");
        } else if (!exchange.getRequestMethod().equals("POST")) {
            throw new Refusal(Refusal.Code.METHOD_NOT_ALLOWED, "Rows are sent with POST.");
        }
        Intake intake = intake(exchange, route.group(1));
        String key = exchange.getRequestHeaders().getFirst("Idempotency-Key");
        if (key != null && (key.isBlank() || key.length() > LONGEST_KEY)) {
            throw new Refusal(
                    Refusal.Code.INVALID_PARAMETER_VALUE,
                    "An Idempotency-Key has 1 to " + LONGEST_KEY + " characters.");
        } else if (!requests.tryAcquire()) {
            throw Refusal.busy();
        }
        try (Body body = new Body(memory)) {
            body.read(exchange);
            answer(exchange, 200, Json.MAPPER.createObjectNode().put("rows", intake.accept(body.content(), key)));
        } finally {
            requests.release();
        }
    }

    /** A caller learns only of the tables that its token is for. */
    private Intake intake(HttpExchange exchange, String written) throws Refusal {
        Matcher bearer =
                BEARER.matcher(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
        List<Intake> allowed = intakes.stream()
                .filter(intake -> bearer.matches() && intake.admits(bearer.group(1)))
                .toList();
        if (allowed.isEmpty()) {
            throw new Refusal(
                    Refusal.Code.UNAUTHENTICATED,
                    "Send one of the Flow's tokens in the header Authorization: Bearer TOKEN.");
        }
        Optional<TableName> table = name(written);
        return allowed.stream()
                .filter(intake -> table.equals(Optional.of(intake.table())))
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        Refusal.Code.NOT_FOUND,
                        "There is no such table here. This token is for %s."
                                .formatted(allowed.stream()
                                        .map(intake -> intake.table().toString())
                                        .collect(Collectors.joining(", ")))));
    }

    private Optional<TableName> name(String written) {
        try {
            return Optional.of(names.qualify(Names.parts(written, Place.of("the path"))));
        } catch (ProblemException e) {
            return Optional.empty();
        }
    }

    /** The answer goes first. Then the body is passed over, since many clients read no answer until they have sent it all. */
    private static void refuse(HttpExchange exchange, Refusal refusal) throws IOException {
        Headers headers = exchange.getResponseHeaders();
        switch (refusal.code) {
            case UNAUTHENTICATED -> headers.set("WWW-Authenticate", "Bearer");
            case METHOD_NOT_ALLOWED -> headers.set("Allow", "POST");
            case RESOURCE_EXHAUSTED -> headers.set("Retry-After", "1");
            case UNAVAILABLE -> headers.set("Connection", "close");
            default -> {}
        }
        answer(exchange, refusal.code.status, refusal.json());
        IOUtils.skip(exchange.getRequestBody(), 4L * Body.LIMIT);
    }

    private static void answer(HttpExchange exchange, int status, JsonNode json) throws IOException {
        byte[] text = (json + "\n").getBytes(StandardCharsets.UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, text.length);
        exchange.getResponseBody().write(text);
        exchange.getResponseBody().flush();
    }

    /** Answers the requests that it holds, and refuses new ones meanwhile. */
    @Override
    public void close() {
        closing = true;
        // One that takes longer gets no answer, so its producer sends it again.
        boolean unused = Uninterruptibles.tryAcquireUninterruptibly(requests, limits.requests(), STOP_PATIENCE);
        server.stop(0);
        threads.shutdownNow();
        intakes.forEach(Intake::close);
    }
}
