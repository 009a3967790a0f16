package dev.millrace.http;

import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Serves {@link Routes} on one port. No thread waits for a client, so slow clients delay nobody else. */
public final class HttpService implements AutoCloseable {
    /** Room for a token of 16 KiB beside a browser's headers. */
    private static final int HEADER_BYTES = 32 << 10;

    /** One accepts, one selects and one is ready to take over from it. */
    private static final int JETTY_THREADS = 3;

    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(1);

    private final GracefulHandler requests = new GracefulHandler();
    private final Server server;
    private final int port;

    /** It serves from now on. */
    public HttpService(ServerSettings settings, Routes routes) throws IOException {
        var threads = new QueuedThreadPool(settings.threads() + JETTY_THREADS, JETTY_THREADS);
        threads.setName("millrace-" + settings.name().replace(' ', '-'));
        threads.setReservedThreads(1);
        threads.setStopTimeout(STOP_TIMEOUT.toMillis());
        server = new Server(threads);
        var unsent = new UnsentResponses();
        requests.setHandler(new Handler.Abstract() {
            @Override
            public boolean handle(
                    org.eclipse.jetty.server.Request in, org.eclipse.jetty.server.Response out, Callback done) {
                new Exchange(settings, routes, unsent, in, out, done).start();
                return true;
            }
        });
        server.setHandler(requests);
        server.setErrorHandler((in, out, done) -> {
            // Jetty's own message may quote the request.
            var error = new HttpException(out.getStatus(), HttpStatus.getMessage(out.getStatus()) + ".");
            new Exchange(settings, routes, unsent, in, out, done).send(routes.error(error));
            return true;
        });
        var connector = connector(server, settings);
        server.addConnector(connector);
        server.addBean(new NetworkConnectionLimit(settings.connections(), connector));
        // Bound here, since Jetty would hide why an address cannot be used.
        var channel = ServerSocketChannel.open();
        try {
            channel.socket().bind(settings.address(), settings.connections());
            connector.open(channel);
            LifeCycle.start(server);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
        port = connector.getLocalPort();
    }

    private static ServerConnector connector(Server server, ServerSettings settings) {
        var http = new HttpConfiguration();
        http.setSendServerVersion(false);
        http.setRequestHeaderSize(HEADER_BYTES);
        http.setInputBufferSize(HEADER_BYTES);
        // The cache would take 100 KiB for each connection, and match tokens without regard to case.
        http.setHeaderCacheSize(0);
        // No path is mapped to a file, and a table's name may hold any character.
        http.setUriCompliance(UriCompliance.UNSAFE);
        SslContextFactory.Server tls = null;
        if (settings.tls() != null) {
            tls = new SslContextFactory.Server();
            tls.setSslContext(settings.tls());
            // A probe names the pod's address, which no certificate has.
            http.addCustomizer(new SecureRequestCustomizer(false));
        }
        var connections = new HttpConnectionFactory(http) {
            @Override
            public Connection newConnection(Connector from, EndPoint endPoint) {
                return configure(new ClientConnection(http, from, endPoint, settings.timeout()), from, endPoint);
            }
        };
        var connector = new ServerConnector(server, 1, 1, AbstractConnectionFactory.getFactories(tls, connections));
        // The connections' deadlines take its place.
        connector.setIdleTimeout(0);
        return connector;
    }

    public int port() {
        return port;
    }

    /** Gives the requests that it holds this long to be answered, and answers new ones with 503 meanwhile. */
    public void stop(Duration timeout) {
        requests.shutdown()
                .completeOnTimeout(null, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        // Jetty would give up halfway on an interrupted thread.
        boolean interrupted = Thread.interrupted();
        LifeCycle.stop(server);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        stop(STOP_TIMEOUT);
    }
}
