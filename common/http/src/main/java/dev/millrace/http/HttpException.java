package dev.millrace.http;

import org.jspecify.annotations.Nullable;

/** Ends a request with an error. The client gets the message. A cause goes to the log alone. */
public class HttpException extends RuntimeException {
    private final int status;

    public HttpException(int status, String message) {
        this(status, message, null);
    }

    public HttpException(int status, String message, @Nullable Throwable cause) {
        super(message, cause, false, false);
        this.status = status;
    }

    public int status() {
        return status;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
