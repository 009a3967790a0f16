package dev.millrace.runner.push;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.http.HttpException;
import dev.millrace.http.Response;
import dev.millrace.protocol.Json;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** An answer other than 200. The codes are named as Zerobus names them. */
final class Refusal extends HttpException {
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

    private final Code code;
    private final @Nullable Position position;

    Refusal(Code code, String message) {
        this(code.status, code, message, null);
    }

    private Refusal(int status, Code code, String message, @Nullable Position position) {
        super(status, message);
        this.code = code;
        this.position = position;
    }

    static Refusal ofRow(Code code, Position at, String what) {
        return new Refusal(
                code.status,
                code,
                "Row %d, on line %d, %s. Nothing of this request is stored.".formatted(at.row(), at.line(), what),
                at);
    }

    static Refusal busy() {
        return new Refusal(
                Code.RESOURCE_EXHAUSTED,
                "The endpoint is busy, and has stored nothing of this request. Send it again shortly.");
    }

    /** Puts the HTTP stack's own errors in the endpoint's words. */
    static Refusal of(HttpException error) {
        if (error instanceof Refusal refusal) {
            return refusal;
        }
        return switch (error.status()) {
            case 413 ->
                new Refusal(
                        Code.REQUEST_TOO_LARGE,
                        "A body may have at most %d MiB, before and after decompression. Send fewer rows at a time."
                                .formatted(PushServer.BODY_LIMIT >> 20));
            case 429 -> busy();
            case 500 -> new Refusal(Code.INTERNAL_ERROR, error.getMessage());
            case 503 ->
                new Refusal(
                        Code.UNAVAILABLE,
                        "This endpoint is stopping, and has stored nothing of this request. Send it again.");
            default -> new Refusal(error.status(), Code.INVALID_PARAMETER_VALUE, error.getMessage(), null);
        };
    }

    Response response() {
        ObjectNode json =
                Json.MAPPER.createObjectNode().put("error_code", code.name()).put("message", getMessage());
        if (position != null) {
            json.put("row", position.row()).put("line", position.line());
        }
        Response response = Response.json(status(), json + "\n");
        return switch (code) {
            case METHOD_NOT_ALLOWED -> response.with("Allow", "POST");
            case RESOURCE_EXHAUSTED -> response.with("Retry-After", "1");
            case UNAVAILABLE -> response.with("Connection", "close");
            default -> response;
        };
    }
}
