package dev.millrace.http;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.io.Content;

/** A request's body in memory. It holds a permit for each byte that it has, and none for bytes that are only announced. */
public final class Body {
    private static final int DECODED_CHUNK = 32 << 10;

    /**
     * How much a server takes in.
     *
     * @param bytes of one body, past which the answer is 413
     * @param memory has a permit for each byte that bodies may have together, past which the answer is 429
     */
    public record Limit(int bytes, Semaphore memory) {}

    /** It may block and throw, as {@link Routes#handle} may. The body is its own only until it returns. */
    public interface Handler {
        Response handle(Body body) throws IOException, InterruptedException;
    }

    public interface Decoder {
        InputStream decode(InputStream encoded) throws IOException;
    }

    private final Limit limit;
    private final long announced;
    private byte[] bytes = new byte[0];
    private int length;
    private int permits;

    /** @param announced negative if the length is not known */
    Body(Limit limit, long announced) {
        this.limit = limit;
        this.announced = announced;
        requireWithinLimit(announced);
        if (announced > limit.memory().availablePermits()) {
            throw busy();
        }
    }

    public ByteBuffer content() {
        return ByteBuffer.wrap(bytes, 0, length);
    }

    public InputStream stream() {
        return new ByteArrayInputStream(bytes, 0, length);
    }

    /** Replaces the content with its decoded form, within the same limit. Both are held meanwhile. */
    public void decode(Decoder decoder) throws IOException {
        try (InputStream decoded = decoder.decode(stream())) {
            bytes = new byte[0];
            length = 0;
            byte[] chunk = new byte[DECODED_CHUNK];
            for (int read; (read = decoded.read(chunk)) >= 0; ) {
                append(ByteBuffer.wrap(chunk, 0, read), limit.bytes());
            }
        }
        limit.memory().release(permits - length);
        permits = length;
    }

    /** Takes what has arrived, and tells whether that was all. */
    boolean fill(Content.Source source) {
        for (Content.Chunk chunk; (chunk = source.read()) != null; ) {
            try {
                if (Content.Chunk.isFailure(chunk)) {
                    throw new HttpException(400, "The body is cut short.");
                }
                append(chunk.getByteBuffer(), announced < 0 ? limit.bytes() : announced);
                if (chunk.isLast()) {
                    return true;
                }
            } finally {
                chunk.release();
            }
        }
        return false;
    }

    private void append(ByteBuffer more, long largest) {
        int size = more.remaining();
        requireWithinLimit((long) length + size);
        if (!limit.memory().tryAcquire(size)) {
            throw busy();
        }
        permits += size;
        if (length + size > bytes.length) {
            bytes = Arrays.copyOf(bytes, (int) Math.max(length + size, Math.min(2L * length, largest)));
        }
        more.get(bytes, length, size);
        length += size;
    }

    private void requireWithinLimit(long total) {
        if (total > limit.bytes()) {
            throw new HttpException(413, "A body may have at most " + limit.bytes() + " bytes.");
        }
    }

    private static HttpException busy() {
        return new HttpException(429, "The server holds as many bodies as it may.");
    }

    void release() {
        limit.memory().release(permits);
    }
}
