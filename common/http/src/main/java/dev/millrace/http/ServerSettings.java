package dev.millrace.http;

import java.net.InetSocketAddress;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Where a server listens, and its limits.
 *
 * @param name for its threads, its log and its errors, as in "The driver failed."
 * @param threads how many handlers run at once; further requests wait
 * @param connections how many are open at once; further ones wait
 * @param timeout how long a client may take to begin a request, to send it, and to read each 4 MiB of a response
 * @param tls null for plain HTTP
 */
public record ServerSettings(
        String name,
        InetSocketAddress address,
        int threads,
        int connections,
        Duration timeout,
        @Nullable SSLContext tls) {
    public ServerSettings(String name, InetSocketAddress address, int threads, int connections) {
        this(name, address, threads, connections, Duration.ofMinutes(1), null);
    }
}
