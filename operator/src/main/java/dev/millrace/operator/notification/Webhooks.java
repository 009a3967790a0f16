package dev.millrace.operator.notification;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.protocol.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Posts JSON to the URL in a Secret. */
final class Webhooks {
    private static final long LONGEST_RETRY_AFTER_SECONDS = 120;
    private static final int MOST_CLIENTS = 16;

    private final AllowedHosts allowed;
    private final Duration timeout;
    private final Map<String, HttpClient> byAuthority = new HashMap<>();

    Webhooks(AllowedHosts allowed, Duration timeout) {
        this.allowed = allowed;
        this.timeout = timeout;
    }

    void post(ReceiverSecret secret, Object body) throws DeliveryException, InterruptedException {
        var request = addressed(secret)
                .timeout(timeout)
                .header("Content-Type", "application/json")
                .header("User-Agent", "millrace")
                .POST(BodyPublishers.ofString(Json.MAPPER.valueToTree(body).toString(), UTF_8));
        try {
            secret.find("authorization").ifPresent(value -> request.header("Authorization", value));
        } catch (IllegalArgumentException e) {
            throw secret.invalid("authorization", "one line, such as Bearer and a token");
        }
        try {
            var response = client(secret).send(request.build(), BodyHandlers.ofInputStream());
            // The timeout ends with the headers, and a body may never end.
            response.body().close();
            checkStatus(response);
        } catch (IOException e) {
            throw DeliveryException.inTransit(e);
        }
    }

    private HttpRequest.Builder addressed(ReceiverSecret secret) throws DeliveryException {
        URI url;
        HttpRequest.Builder request;
        try {
            url = URI.create(secret.require("url"));
            request = HttpRequest.newBuilder(url);
        } catch (IllegalArgumentException e) {
            throw secret.invalid("url", "an https:// or http:// URL");
        }
        if (url.getRawUserInfo() != null) {
            throw secret.invalid("url", "free of a user and a password, which belong in the key authorization");
        }
        int usualPort = url.getScheme().equalsIgnoreCase("https") ? 443 : 80;
        allowed.check(url.getHost(), url.getPort() < 0 ? usualPort : url.getPort());
        return request;
    }

    /** Made on first use, since it costs threads and memory that most operators never need. */
    private synchronized HttpClient client(ReceiverSecret secret) throws DeliveryException {
        String authority = secret.find("ca.crt").orElse("");
        HttpClient client = byAuthority.get(authority);
        if (client == null) {
            client = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .followRedirects(HttpClient.Redirect.NEVER)
                    .sslContext(secret.tls())
                    .build();
            if (byAuthority.size() == MOST_CLIENTS) {
                byAuthority.clear();
            }
            byAuthority.put(authority, client);
        }
        return client;
    }

    private static void checkStatus(HttpResponse<?> response) throws DeliveryException {
        int code = response.statusCode();
        String answer = "The receiver answered HTTP " + code + ". ";
        if (code == 408 || code == 429 || code >= 500) {
            long seconds = response.headers()
                    .firstValue("Retry-After")
                    .filter(value -> value.matches("\\d{1,9}"))
                    .map(Long::parseLong)
                    .orElse(0L);
            throw DeliveryException.retryable(
                    answer + "Check that it is up, and its rate limit.",
                    Duration.ofSeconds(Math.min(seconds, LONGEST_RETRY_AFTER_SECONDS)));
        }
        if (code >= 400) {
            throw DeliveryException.permanent(answer + "Check the keys url and authorization.");
        }
        if (code >= 300) {
            throw DeliveryException.permanent(
                    answer + "Redirects are not followed, so put the final address in the key url.");
        }
    }
}
