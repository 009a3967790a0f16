package dev.millrace.connector.files.landing;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;

/**
 * Compares versions of a file by their content. A checksum is the CRC-32C of all bytes. Of a large file in remote storage it
 * covers only both ends, since the driver would otherwise download all that the executors read.
 */
public record Checksums(Configuration hadoop) {
    /** The prefix of a checksum that covers only the ends. */
    static final String OF_ENDS = "s";

    private static final int END_BYTES = 2 << 20;
    private static final int BUFFER_BYTES = 1 << 16;

    /** With checksums, and without the files that have gone. */
    public List<LandedFile> summed(List<LandedFile> files) {
        return files.parallelStream()
                .flatMap(file -> sum(file, file.size(), !file.path().startsWith("file:")).stream()
                        .map(file::withChecksum))
                .toList();
    }

    /** Whether a summed file surely is the earlier one. Equal ends prove that only under an equal stamp. */
    public boolean isSame(LandedFile before, LandedFile file) {
        if (before.size() != file.size()) {
            return false;
        } else if (before.etag() != null && before.etag().equals(file.etag())) {
            return true;
        }
        boolean sameTime = before.modified() == file.modified() && LandedFile.agree(before.etag(), file.etag());
        return before.checksum() == null
                ? sameTime
                : (sameTime || !before.checksum().startsWith(OF_ENDS)) && startsWith(file, before);
    }

    /** Whether a summed file begins with the earlier one's content, as far as that one's checksum tells. */
    public boolean startsWith(LandedFile file, LandedFile before) {
        String earlier = before.checksum();
        return earlier != null
                && file.size() >= before.size()
                && ((file.size() == before.size() && earlier.equals(file.checksum()))
                        || sum(file, before.size(), earlier.startsWith(OF_ENDS)).equals(Optional.of(earlier)));
    }

    private Optional<String> sum(LandedFile file, long size, boolean endsSuffice) {
        var crc = new CRC32C();
        try (var in = new FileBytes(file.path(), size, hadoop)) {
            if (endsSuffice && size > 2L * END_BYTES) {
                crc.update(in.at(0, END_BYTES));
                crc.update(in.at(size - END_BYTES, END_BYTES));
                return Optional.of(OF_ENDS + Long.toHexString(crc.getValue()));
            }
            IOUtils.copy(in, new CheckedOutputStream(OutputStream.nullOutputStream(), crc), BUFFER_BYTES);
            return Optional.of(Long.toHexString(crc.getValue()));
        } catch (IOException e) {
            // Java reports a local file that it may not read as not found.
            if (e instanceof FileNotFoundException
                    && !String.valueOf(e.getMessage()).contains("Permission denied")) {
                return Optional.empty();
            }
            throw LandingZone.unavailable("read", file.display(), e);
        }
    }
}
