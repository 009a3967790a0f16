package dev.millrace.runner.push;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.protocol.Json;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** An answer other than 200. The codes are named as Zerobus names them. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    enum Code {
        INVALID_PARAMETER_VALUE(400),
        UNAUTHENTICATED(401),
        NOT_FOUND(404),
        METHOD_NOT_ALLOWED(405),
        REQUEST_TOO_LARGE(413),
        UNSUPPORTED_ENCODING(415),
        RESOURCE_EXHAUSTED(429),
        INTERNAL_ERROR(500),
        UNAVAILABLE(503);

        final int status;

        Code(int status) {
            this.status = status;
        }
    }

    /** Both count from 1. The line is that of the body after decompression. */
    record Position(int row, int line) implements Serializable {}

    final Code code;
    private final @Nullable Position position;

    Refusal(Code code, String message) {
        this(code, message, null);
    }

    private Refusal(Code code, String message, @Nullable Position position) {
        super(message, null, false, false);
        this.code = code;
        this.position = position;
    }

    static Refusal ofRow(Code code, Position at, String what) {
        return new Refusal(
                code,
                "Row %d, on line %d, %s. Nothing of this request is stored.".formatted(at.row(), at.line(), what),
                at);
    }

    static Refusal busy() {
        return new Refusal(
                Code.RESOURCE_EXHAUSTED,
                "The endpoint is busy, and has stored nothing of this request. Send it again shortly.");
    }

    JsonNode json() {
        ObjectNode json =
                Json.MAPPER.createObjectNode().put("error_code", code.name()).put("message", getMessage());
        return position == null ? json : json.put("row", position.row()).put("line", position.line());
    }
}
