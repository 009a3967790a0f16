package dev.millrace.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;

/** A whole response. A body with {@code Content-Encoding: gzip} is unpacked on its way to a client that takes no gzip. */
@SuppressWarnings("ArrayRecordComponent") // It is sent, and never compared.
public record Response(int status, Map<String, String> headers, byte[] body) implements Reply {
    public static Response of(int status, String contentType, byte[] body) {
        return new Response(status, Map.of("Content-Type", contentType), body);
    }

    public static Response text(int status, String line) {
        return of(status, "text/plain; charset=utf-8", (line + "\n").getBytes(UTF_8));
    }

    public static Response json(int status, String json) {
        return json(status, json.getBytes(UTF_8));
    }

    public static Response json(int status, byte[] json) {
        return of(status, "application/json", json);
    }

    public Response with(String header, String value) {
        var all = new HashMap<>(headers);
        all.put(header, value);
        return new Response(status, all, body);
    }
}
