package dev.millrace.runner.driver;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.millrace.http.Body;
import dev.millrace.http.HttpException;
import dev.millrace.http.HttpService;
import dev.millrace.http.Reply;
import dev.millrace.http.Request;
import dev.millrace.http.Response;
import dev.millrace.http.Routes;
import dev.millrace.http.ServerSettings;
import dev.millrace.protocol.Attachment;
import dev.millrace.protocol.DriverApi;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.UpdateRequest;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the routes of {@link DriverApi}. */
final class DriverServer implements Routes, AutoCloseable {
    private static final Pattern UPDATE = Pattern.compile("/v1/updates/([^/]+)(?:/(graph|excerpts))?");
    private static final Pattern AFTER = Pattern.compile("after=\"?([0-9]{1,18})\"?");

    /** Each long poll holds one. Only the operator may poll, and it does so once for each running update. */
    private static final int THREADS = 64;

    record Limits(int bodyBytes, Duration longPoll) {
        static final Limits DEFAULT = new Limits(DriverApi.MAX_REQUEST_BYTES, Duration.ofSeconds(20));
    }

    private final Driver driver;
    private final String token;
    private final Duration longPoll;
    private final Body.Limit bodies;
    private final HttpService server;

    /** It serves from now on. */
    DriverServer(InetSocketAddress address, String token, Driver driver, Limits limits) throws IOException {
        this.driver = driver;
        this.token = token;
        longPoll = limits.longPoll();
        bodies = new Body.Limit(limits.bodyBytes(), new Semaphore(Integer.MAX_VALUE));
        server = new HttpService(new ServerSettings("driver", address, THREADS, 4096), this);
    }

    int port() {
        return server.port();
    }

    @Override
    public void close() {
        server.close();
    }

    @Override
    public Reply handle(Request request) throws IOException, InterruptedException {
        String method = request.method();
        String path = request.uri().getPath();
        Matcher update = UPDATE.matcher(path);
        if (method.equals("GET") && path.equals("/healthz")) {
            return Response.text(200, "ok");
        } else if (!request.hasBearerToken(token)) {
            return Response.text(401, "This driver's token is needed.");
        } else if (method.equals("POST") && path.equals("/v1/shutdown")) {
            driver.requestShutdown();
            return Response.text(202, "The driver is stopping.");
        } else if (!update.matches()) {
            return Response.text(404, "There is no such route.");
        } else if (update.group(2) != null) {
            return attachment(method, driver.find(update.group(1)).map(Attempt::run), update.group(2));
        } else if (method.equals("PUT")) {
            return new Reply.AfterBody(bodies, body -> submit(body, update.group(1)));
        }
        return useUpdate(request, driver.find(update.group(1)));
    }

    @Override
    public Response error(HttpException error) {
        return Response.text(error.status(), error.getMessage());
    }

    private Response submit(Body body, String id) throws IOException {
        Optional<UpdateRequest> request = parse(body).filter(it -> id.equals(it.id()));
        if (request.isEmpty()) {
            return Response.text(400, "The body is not an update with this id.");
        }
        return switch (driver.submit(request.get())) {
            case ACCEPTED -> Response.text(202, "The update is accepted.");
            case BUSY -> Response.text(409, "Another update is running.");
            case STOPPING -> Response.text(503, "The driver is stopping.");
        };
    }

    private static Optional<UpdateRequest> parse(Body body) throws IOException {
        try {
            return Optional.ofNullable(Json.MAPPER.readValue(body.stream(), UpdateRequest.class))
                    .filter(request -> request.pipeline() != null && request.storage() != null);
        } catch (JsonProcessingException e) {
            // Jackson's message quotes the body, whose configuration may hold secrets.
            return Optional.empty();
        }
    }

    private Response useUpdate(Request request, Optional<Attempt> attempt) throws IOException, InterruptedException {
        String method = request.method();
        if (!method.equals("GET") && !method.equals("DELETE")) {
            return Response.text(405, "An update takes GET, PUT and DELETE.").with("Allow", "GET, PUT, DELETE");
        } else if (attempt.isEmpty()) {
            return Response.text(404, "This driver has no such update.");
        } else if (method.equals("DELETE")) {
            attempt.get().run().cancel();
            return Response.text(202, "The update is stopping.");
        }
        return report(request, attempt.get());
    }

    private static Response attachment(String method, Optional<Run> run, String name) throws IOException {
        Optional<?> value = name.equals(Attachment.GRAPH.name()) ? run.flatMap(Run::graph) : run.map(Run::excerpts);
        if (!method.equals("GET")) {
            return Response.text(405, "An attachment takes GET.").with("Allow", "GET");
        } else if (value.isEmpty()) {
            return Response.text(404, "This driver does not have that.");
        }
        return Response.json(200, Json.MAPPER.writeValueAsBytes(value.get()));
    }

    private Response report(Request request, Attempt attempt) throws IOException, InterruptedException {
        String query = request.uri().getQuery();
        Attempt.Version version = attempt.latest();
        if (query != null) {
            Matcher after = AFTER.matcher(query);
            if (!after.matches()) {
                return Response.text(400, "The only parameter is after, with an ETag of this update.");
            }
            version = attempt.after(Long.parseLong(after.group(1)), longPoll);
        }
        return Response.json(200, Json.MAPPER.writeValueAsBytes(version.report()))
                .with("ETag", "\"" + version.number() + "\"");
    }
}
