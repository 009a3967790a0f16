package dev.millrace.runner.files.landing;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * One version of a data file. It is part of a stream's stored state.
 *
 * @param path fully qualified, and not URL-encoded
 * @param modified in milliseconds since 1970
 * @param checksum the object store's ETag or a CRC of the content, if there is one
 */
public record LandedFile(
        String path, long size, long modified, @Nullable String checksum) implements Serializable {
    static final long MAX_SUMMED_BYTES = 4 << 20;

    /** The path as a person would write it. */
    public static String display(String path) {
        return path.startsWith("file:") ? path.substring("file:".length()) : path;
    }

    public String display() {
        return display(path);
    }

    public boolean sameStamp(LandedFile other) {
        return size == other.size
                && modified == other.modified
                && (checksum == null || other.checksum == null || checksum.equals(other.checksum));
    }

    public boolean sameContent(LandedFile other) {
        return size == other.size && checksum != null && checksum.equals(other.checksum);
    }

    /** Whether this is the same version of the file, by its checksum or else by its stamp. */
    public boolean sameAs(LandedFile other) {
        return sameContent(other) || sameStamp(other);
    }
}
