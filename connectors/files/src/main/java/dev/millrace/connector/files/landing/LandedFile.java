package dev.millrace.connector.files.landing;

import java.io.Serializable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One version of a data file. It is part of a stream's stored state.
 *
 * @param path fully qualified, and not URL-encoded
 * @param modified in milliseconds since 1970
 * @param checksum of the content, by {@link Checksums}, once the file has been opened for it
 * @param etag an object store's name for this version. Equal content may have another: on ADLS, with SSE-KMS, or when
 *     it was uploaded in parts.
 * @param changed a disk's ctime in microseconds since 1970, which no writer can set back
 */
public record LandedFile(
        String path,
        long size,
        long modified,
        @Nullable String checksum,
        @Nullable String etag,
        @Nullable Long changed,
        @Nullable Long inode)
        implements Serializable {
    private static final Pattern CHECKSUM = Pattern.compile(Checksums.OF_ENDS + "?[0-9a-f]{1,8}");
    private static final Pattern MULTIPART = Pattern.compile("\"?\\p{XDigit}{32}-\\d+\"?");

    public LandedFile {
        // Older ledgers have the ETag in the place of the checksum.
        if (checksum != null && !CHECKSUM.matcher(checksum).matches()) {
            etag = checksum;
            checksum = null;
        }
    }

    public LandedFile(String path, long size, long modified, @Nullable String etag) {
        this(path, size, modified, null, etag, null, null);
    }

    /** The path as a person would write it. */
    public static String display(String path) {
        return path.startsWith("file:") ? path.substring("file:".length()) : path;
    }

    public String display() {
        return display(path);
    }

    /** Whether all that a listing tells of both is the same. */
    public boolean sameStamp(LandedFile other) {
        return size == other.size
                && modified == other.modified
                && agree(etag, other.etag)
                && agree(changed, other.changed);
    }

    /** S3 ends the ETag of such an object with the number of its parts. */
    public boolean wasUploadedInParts() {
        return etag != null && MULTIPART.matcher(etag).matches();
    }

    LandedFile withChecksum(@Nullable String sum) {
        return new LandedFile(path, size, modified, sum, etag, changed, inode);
    }

    /** Its first bytes only. */
    LandedFile upTo(long end) {
        return new LandedFile(path, end, modified, null, etag, changed, inode);
    }

    static boolean agree(@Nullable Object one, @Nullable Object other) {
        return one == null || other == null || one.equals(other);
    }
}
