package dev.millrace.operator.metrics;

import dev.millrace.http.Response;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.zip.GZIPOutputStream;

/**
 * With many Pipelines the metrics' text has megabytes, so it is held only compressed. Callers within one second share it,
 * so that a crowd of them keeps no probe waiting for a thread.
 */
public final class MetricsPage {
    private final Metrics metrics;
    private byte[] page = new byte[0];
    private long expiry = System.nanoTime();

    public MetricsPage(Metrics metrics) {
        this.metrics = metrics;
    }

    public synchronized Response response() throws IOException {
        if (System.nanoTime() - expiry >= 0) {
            var bytes = new ByteArrayOutputStream();
            try (var gzip = new GZIPOutputStream(bytes)) {
                metrics.write(gzip);
            }
            page = bytes.toByteArray();
            expiry = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
        }
        return Response.of(200, "text/plain; version=0.0.4; charset=utf-8", page)
                .with("Content-Encoding", "gzip");
    }
}
