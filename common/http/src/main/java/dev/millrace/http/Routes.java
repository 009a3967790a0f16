package dev.millrace.http;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.IOException;
import java.util.Map;

/** What one server does with its requests. */
public interface Routes {
    /** Called once the headers have arrived. It may block. Any exception but an {@link HttpException} becomes a 500. */
    Reply handle(Request request) throws IOException, InterruptedException;

    /** Writes every error: a handler's, a limit's and that of a malformed request. */
    default Response error(HttpException error) {
        var json = JsonNodeFactory.instance.objectNode().put("message", error.getMessage());
        return Response.json(error.status(), json.toString());
    }

    /** Sent with every response. */
    default Map<String, String> headers() {
        return Map.of();
    }
}
