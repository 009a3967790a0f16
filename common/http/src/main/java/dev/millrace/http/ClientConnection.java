package dev.millrace.http;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.io.CyclicTimeout;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.internal.HttpConnection;

/**
 * Adds two limits that Jetty lacks, and is the only user of its internals. One is a deadline, since each byte of a
 * trickle restarts Jetty's idle timeout. The other is a count of headers, since short ones take twenty times their size.
 */
final class ClientConnection extends HttpConnection {
    private static final int MOST_HEADERS = 200;

    private final CyclicTimeout deadline;

    ClientConnection(HttpConfiguration configuration, Connector connector, EndPoint endPoint, Duration timeout) {
        super(configuration, connector, endPoint);
        deadline = new CyclicTimeout(connector.getScheduler()) {
            @Override
            public void onTimeoutExpired() {
                abort();
            }
        };
        abortAfter(timeout);
    }

    /** Replaces the deadline. */
    synchronized void abortAfter(Duration timeout) {
        if (getEndPoint().isOpen()) {
            deadline.schedule(timeout.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    /** While it is the server's turn. */
    void cancelDeadline() {
        deadline.cancel();
    }

    /** Fails the read or the write that is waiting. */
    void abort() {
        getEndPoint().close(new TimeoutException("The client is too slow."));
    }

    @Override
    public void onClose(Throwable cause) {
        synchronized (this) {
            deadline.destroy();
        }
        super.onClose(cause);
    }

    @Override
    protected RequestHandler newRequestHandler() {
        return new RequestHandler() {
            private int fields;

            @Override
            public void parsedHeader(HttpField field) {
                count();
                super.parsedHeader(field);
            }

            @Override
            public void parsedTrailer(HttpField field) {
                count();
            }

            @Override
            public boolean messageComplete() {
                fields = 0;
                return super.messageComplete();
            }

            private void count() {
                if (++fields > MOST_HEADERS) {
                    throw new HttpException.RuntimeException(431);
                }
            }
        };
    }
}
