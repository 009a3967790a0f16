package dev.millrace.http;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** Keeps responses that wait for their readers within a quarter of the heap, by dropping the clients that have taken longest. */
final class UnsentResponses {
    private final long limit = Runtime.getRuntime().maxMemory() / 4;
    private final Map<ClientConnection, Integer> sizes = new LinkedHashMap<>();
    private long bytes;

    void add(ClientConnection connection, int size) {
        var slowest = new ArrayList<ClientConnection>();
        synchronized (this) {
            while (bytes + size > limit && !sizes.isEmpty()) {
                ClientConnection oldest = sizes.keySet().iterator().next();
                remove(oldest);
                slowest.add(oldest);
            }
            sizes.put(connection, size);
            bytes += size;
        }
        slowest.forEach(ClientConnection::abort);
    }

    synchronized void remove(ClientConnection connection) {
        bytes -= Objects.requireNonNullElse(sizes.remove(connection), 0);
    }
}
