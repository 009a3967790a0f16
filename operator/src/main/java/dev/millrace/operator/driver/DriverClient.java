package dev.millrace.operator.driver;

import dev.millrace.protocol.Attachment;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscribers;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Calls to one driver. */
final class DriverClient {
    /** Longer than a driver holds a request for a new report. */
    private static final Duration TIMEOUT = Duration.ofSeconds(35);

    /** Users' code runs in a driver, so its answer must not be able to fill the operator's memory. */
    private static final int MAX_ANSWER_BYTES = 16 << 20;

    private final HttpClient http;
    private final String pod;
    private final String base;
    private final String token;

    DriverClient(HttpClient http, String pod, String base, String token) {
        this.http = http;
        this.pod = pod;
        this.base = base;
        this.token = token;
    }

    record Answer(int code, String version, @Nullable Report report) {}

    String pod() {
        return pod;
    }

    int put(String path, UpdateRequest request) throws IOException, InterruptedException {
        var body = BodyPublishers.ofByteArray(Json.MAPPER.writeValueAsBytes(request));
        return send("PUT", path, body).statusCode();
    }

    Answer get(String path) throws IOException, InterruptedException {
        var response = send("GET", path, BodyPublishers.noBody());
        return new Answer(
                response.statusCode(),
                response.headers().firstValue("ETag").orElse("").replaceAll("\\D", ""),
                response.statusCode() == 200 ? Json.MAPPER.readValue(response.body(), Report.class) : null);
    }

    /** Empty if the driver has none, as an older runner never does. */
    <T> Optional<T> attachment(String update, Attachment<T> attachment) throws IOException, InterruptedException {
        String path = "/v1/updates/" + update + "/" + attachment.name();
        var response = send("GET", path, BodyPublishers.noBody());
        return response.statusCode() == 200
                ? Optional.ofNullable(Json.MAPPER.readValue(response.body(), attachment.type()))
                : Optional.empty();
    }

    /** Sends and forgets. The caller repeats it until it sees the effect. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void sendAsync(String method, String path) {
        http.sendAsync(request(method, path, BodyPublishers.noBody()), BodyHandlers.discarding());
    }

    /** A request's own timeout ends with the headers. An answer that is too long, or of unknown length, comes back empty. */
    private HttpResponse<byte[]> send(String method, String path, BodyPublisher body)
            throws IOException, InterruptedException {
        var call = http.sendAsync(
                request(method, path, body),
                answer -> answer.headers().firstValueAsLong("Content-Length").orElse(Long.MAX_VALUE) <= MAX_ANSWER_BYTES
                        ? BodySubscribers.ofByteArray()
                        : BodySubscribers.replacing(new byte[0]));
        try {
            return call.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        } finally {
            call.cancel(true);
        }
    }

    private HttpRequest request(String method, String path, BodyPublisher body) {
        return HttpRequest.newBuilder(URI.create(base + path))
                .method(method, body)
                .header("Authorization", "Bearer " + token)
                .header("Content-Type", "application/json")
                .timeout(TIMEOUT)
                .build();
    }
}
