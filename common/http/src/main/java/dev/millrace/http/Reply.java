package dev.millrace.http;

/** What a route makes of a request's headers. */
public sealed interface Reply permits Response, Reply.AfterBody {
    /** Asks for the body, which no thread waits for. Its handler runs once all of it has arrived. */
    record AfterBody(Body.Limit limit, Body.Handler handler) implements Reply {}
}
