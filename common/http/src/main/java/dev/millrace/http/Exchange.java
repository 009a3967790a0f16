package dev.millrace.http;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.ByteBufferPool;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.NanoTime;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One request, from its headers to the end of its response. At any time it has a thread or a deadline, never both. */
record Exchange(
        ServerSettings settings,
        Routes routes,
        UnsentResponses unsent,
        org.eclipse.jetty.server.Request in,
        org.eclipse.jetty.server.Response out,
        Callback done) {
    private static final Logger LOG = LoggerFactory.getLogger(HttpService.class);
    private static final int BYTES_PER_TIMEOUT = 4 << 20;

    /** The JDK copies all that one write offers into native memory, which the thread then keeps. */
    private static final int WRITE_BYTES = 32 << 10;

    void start() {
        connection().cancelDeadline();
        try {
            Reply reply = routes.handle(request());
            if (reply instanceof Reply.AfterBody wanted) {
                receive(new Body(wanted.limit(), in.getLength()), wanted.handler());
            } else {
                send((Response) reply);
            }
        } catch (Throwable e) {
            send(error(e));
        }
    }

    private Request request() {
        try {
            var headers = in.getHeaders();
            return new Request(
                    in.getMethod(),
                    new URI(in.getHttpURI().getPathQuery()),
                    name -> Optional.ofNullable(headers.get(name)));
        } catch (URISyntaxException e) {
            throw new HttpException(400, "The address is not a valid URL.");
        }
    }

    private void receive(Body body, Body.Handler handler) {
        Response response;
        try {
            if (!body.fill(in)) {
                connection().abortAfter(settings.timeout().minusNanos(NanoTime.since(in.getBeginNanoTime())));
                in.demand(() -> receive(body, handler));
                return;
            }
            connection().cancelDeadline();
            response = handler.handle(body);
        } catch (Throwable e) {
            response = error(e);
        }
        body.release();
        send(response);
    }

    private Response error(Throwable failure) {
        if (failure instanceof InterruptedException) {
            return routes.error(new HttpException(503, "The " + settings.name() + " is stopping."));
        }
        HttpException error = failure instanceof HttpException known
                ? known
                : new HttpException(500, "The " + settings.name() + " failed. Its log says why.", failure);
        if (error.getCause() != null) {
            LOG.error("A request to the {} failed.", settings.name(), error.getCause());
        }
        return routes.error(error);
    }

    void send(Response response) {
        ClientConnection connection = connection();
        int size = response.body().length;
        connection.abortAfter(settings.timeout().multipliedBy(1 + size / BYTES_PER_TIMEOUT));
        out.setStatus(response.status());
        routes.headers().forEach(out.getHeaders()::put);
        response.headers().forEach(out.getHeaders()::put);
        if (response.status() == 401) {
            out.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
        }
        try {
            var buffers = new ByteBufferPool.Sized(in.getComponents().getByteBufferPool(), false, WRITE_BYTES);
            var content = Content.Source.from(buffers, content(response.body()));
            unsent.add(connection, size);
            Content.copy(
                    content,
                    out,
                    Callback.from(() -> unsent.remove(connection), Callback.from(this::finish, done::failed)));
        } catch (IOException e) {
            done.failed(e);
        }
    }

    private InputStream content(byte[] body) throws IOException {
        if (out.getHeaders().contains(HttpHeader.CONTENT_ENCODING, "gzip")
                && !in.getHeaders().contains(HttpHeader.ACCEPT_ENCODING, "gzip")) {
            out.getHeaders().remove(HttpHeader.CONTENT_ENCODING);
            return new GZIPInputStream(new ByteArrayInputStream(body));
        }
        out.getHeaders().put(HttpHeader.CONTENT_LENGTH, body.length);
        return new ByteArrayInputStream(body);
    }

    /** Passes over the rest of a refused body, since many clients read no answer until they have sent it all. */
    private void finish() {
        connection().abortAfter(settings.timeout());
        boolean withheld = in.getHeaders().contains(HttpHeader.EXPECT)
                && org.eclipse.jetty.server.Request.getContentBytesRead(in) == 0;
        if (withheld) {
            done.succeeded();
        } else {
            Content.Source.consumeAll(in, done);
        }
    }

    private ClientConnection connection() {
        return (ClientConnection) in.getConnectionMetaData().getConnection();
    }
}
