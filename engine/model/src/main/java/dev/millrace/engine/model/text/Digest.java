package dev.millrace.engine.model.text;

import com.fasterxml.jackson.databind.SerializationFeature;
import com.google.common.hash.Hashing;
import dev.millrace.protocol.Json;
import org.apache.commons.io.function.Uncheck;

/** A number that stands for a value, and is the same in every process. It is not negative, and so fits a Delta commit. */
public final class Digest {
    private Digest() {}

    /** The value is anything that can be written as JSON. */
    public static long of(Object value) {
        var writer = Json.MAPPER.writer().with(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);
        return ofBytes(Uncheck.get(() -> writer.writeValueAsBytes(value)));
    }

    public static long ofBytes(byte[] bytes) {
        return Hashing.sha256().hashBytes(bytes).asLong() >>> 1;
    }
}
