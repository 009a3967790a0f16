package dev.millrace.runner.push;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.lang3.math.NumberUtils;

/** A request's body in memory, decompressed. It holds a share of the endpoint's memory until it is closed. */
final class Body implements AutoCloseable {
    static final int LIMIT = 16 << 20;

    /** Each byte is held as it came, as a line to store, and for a moment in a buffer that grows. */
    static final int COPIES = 3;

    private static final int FIRST_BUFFER = 64 << 10;

    private final Semaphore memory;
    private byte[] bytes = new byte[0];
    private int length;

    /** @param memory has a permit for each byte that bodies may have together */
    Body(Semaphore memory) {
        this.memory = memory;
    }

    /** Leaves the request's stream open. */
    void read(HttpExchange exchange) throws IOException, Refusal {
        String encoding =
                Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Content-Encoding"), "identity");
        long announced = NumberUtils.toLong(exchange.getRequestHeaders().getFirst("Content-Length"), FIRST_BUFFER);
        boolean gzip = encoding.equalsIgnoreCase("gzip");
        if (!gzip && !encoding.equalsIgnoreCase("identity")) {
            throw new Refusal(Refusal.Code.UNSUPPORTED_ENCODING, "The only Content-Encoding that is taken is gzip.");
        } else if (announced > LIMIT) {
            throw tooLarge();
        }
        BoundedInputStream sent = BoundedInputStream.builder()
                .setInputStream(exchange.getRequestBody())
                .setMaxCount(LIMIT + 1L)
                .setPropagateClose(false)
                .get();
        // The JDK's own stream would end at a gzip member whose successor has not arrived yet.
        try (InputStream in = gzip ? new GzipCompressorInputStream(sent, true) : sent) {
            fill(in, (int) announced + 1);
        } catch (IOException e) {
            if (sent.getCount() <= LIMIT) {
                throw new Refusal(
                        Refusal.Code.INVALID_PARAMETER_VALUE,
                        gzip ? "The body is cut short, or is not gzip." : "The body is cut short.");
            }
        }
        if (sent.getCount() > LIMIT) {
            throw tooLarge();
        }
    }

    private void fill(InputStream in, int first) throws IOException, Refusal {
        for (int size = first; length == bytes.length; size = (int) Math.min(2L * size, LIMIT + 1)) {
            if (length > LIMIT) {
                throw tooLarge();
            } else if (!memory.tryAcquire(size - bytes.length)) {
                throw Refusal.busy();
            }
            bytes = Arrays.copyOf(bytes, size);
            length += in.readNBytes(bytes, length, size - length);
        }
    }

    private static Refusal tooLarge() {
        return new Refusal(
                Refusal.Code.REQUEST_TOO_LARGE,
                "A body may have at most %d MiB, before and after decompression. Send fewer rows at a time."
                        .formatted(LIMIT >> 20));
    }

    ByteBuffer content() {
        return ByteBuffer.wrap(bytes, 0, length);
    }

    @Override
    public void close() {
        memory.release(bytes.length);
    }
}
