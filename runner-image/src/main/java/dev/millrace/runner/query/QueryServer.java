package dev.millrace.runner.query;

import dev.millrace.http.Body;
import dev.millrace.http.HttpException;
import dev.millrace.http.HttpService;
import dev.millrace.http.Reply;
import dev.millrace.http.Request;
import dev.millrace.http.Response;
import dev.millrace.http.Routes;
import dev.millrace.http.ServerSettings;
import dev.millrace.kubernetes.access.ServerNames;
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
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP side of the query service. A refusal is a {@link Problem}, as JSON. */
public final class QueryServer implements Routes, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(QueryServer.class);
    private static final int LARGEST_REQUEST = 256 << 10;
    private static final int SPARE_THREADS = 32;
    private static final String RETRY = "Try again shortly.";

    private final QueryRunner runner;
    private final Function<String, Optional<Caller>> callers;
    private final Body.Limit bodies = new Body.Limit(LARGEST_REQUEST, new Semaphore(128 << 20));
    private final HttpService server;

    /** It serves from now on. The function tells whose a token is. */
    public QueryServer(
            InetSocketAddress address, QueryApi.Settings settings, Function<String, Optional<Caller>> callers)
            throws IOException {
        this.runner = new QueryRunner(settings);
        this.callers = callers;
        int threads = settings.maxConcurrent() + SPARE_THREADS;
        this.server = new HttpService(new ServerSettings("query service", address, threads, 4096), this);
    }

    public int port() {
        return server.port();
    }

    @Override
    public Reply handle(Request request) {
        String route = request.method() + " " + request.uri().getPath();
        if (route.equals("GET /healthz")) {
            return Response.json(runner.isHealthy() ? 200 : 503, "{}");
        } else if (!route.equals("POST " + QueryApi.PATH)) {
            return refusal(
                    404,
                    Reason.ResourceNotFound,
                    "There is no such route.",
                    "Send queries to POST " + QueryApi.PATH + ".");
        }
        try {
            Optional<Caller> caller = request.bearerToken().flatMap(callers);
            return caller.isPresent()
                    ? new Reply.AfterBody(bodies, body -> query(caller.get(), body))
                    : refusal(
                            401,
                            Reason.AccessDenied,
                            "The query service does not accept this token.",
                            "Send one that is made for it and has not expired: kubectl create token ACCOUNT --audience "
                                    + ServerNames.QUERY);
        } catch (KubernetesClientException e) {
            LOG.error("A token could not be reviewed: {}", e.getCode());
            return refusal(503, Reason.ClusterUnavailable, "Kubernetes did not say whose token this is.", RETRY);
        }
    }

    @Override
    public Response error(HttpException error) {
        return switch (error.status()) {
            case 413 ->
                refusal(
                        400,
                        Reason.LimitExceeded,
                        "The request has more than %d KiB.".formatted(LARGEST_REQUEST >> 10),
                        "Shorten the query.");
            case 429 -> refusal(429, Reason.QuotaExceeded, error.getMessage(), RETRY);
            case 500 -> refusal(500, Reason.InternalError, "The service failed.", "Its log says why.");
            case 503 -> refusal(503, Reason.ServiceUnavailable, "The service is stopping.", RETRY);
            default -> refusal(error.status(), Reason.InvalidOption, error.getMessage(), "Correct the request.");
        };
    }

    @Override
    public Map<String, String> headers() {
        return Map.of("Cache-Control", "no-store");
    }

    private Response query(Caller caller, Body body) throws IOException {
        try {
            return Response.json(200, Json.MAPPER.writeValueAsBytes(runner.run(caller, parse(body))));
        } catch (ProblemException e) {
            return refusal(status(e.problem().reason()), e.problem());
        }
    }

    private static QueryApi.Request parse(Body body) {
        try {
            return Optional.ofNullable(Json.MAPPER.readValue(body.stream(), QueryApi.Request.class))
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

    private static Response refusal(int status, Reason reason, String message, String remedy) {
        return refusal(status, new Problem(reason, message, remedy, null));
    }

    private static Response refusal(int status, Problem problem) {
        return Response.json(status, Json.MAPPER.valueToTree(problem).toString());
    }

    @Override
    public void close() {
        server.close();
    }
}
