package dev.millrace.protocol;

import com.fasterxml.jackson.core.type.TypeReference;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** JSON as a ConfigMap's binaryData holds it: gzipped, in Base64. */
public final class PackedJson {
    private PackedJson() {}

    public static String pack(Object value) {
        var bytes = new ByteArrayOutputStream();
        try (var zip = new GZIPOutputStream(bytes)) {
            Json.MAPPER.writeValue(zip, value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    /** Throws UncheckedIOException if the text is damaged, or holds more JSON than the limit. */
    public static <T> T unpack(String packed, TypeReference<T> type, int maxBytes) {
        try (var zip =
                new GZIPInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(packed)))) {
            return Json.MAPPER.readValue(zip.readNBytes(maxBytes), type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
