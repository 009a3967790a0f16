package dev.millrace.engine.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.Iterator;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.S3AFileSystem;

/** A file that appears whole when it is published, or never. Closing it before then discards it. */
public sealed interface PendingFile extends Closeable permits PendingDiskFile, PendingS3Object {
    /** Whether {@link #open} serves this file system. */
    static boolean supports(FileSystem fs) {
        return fs instanceof LocalFileSystem || fs instanceof S3AFileSystem;
    }

    static PendingFile open(FileSystem fs, Path target, boolean overwrite) throws IOException {
        return fs instanceof LocalFileSystem local
                ? new PendingDiskFile(local, target, overwrite)
                : new PendingS3Object(fs, target, overwrite);
    }

    /** Takes the content. It is not for the caller to close. */
    OutputStream content();

    /**
     * Makes the file visible and durable.
     *
     * @throws FileAlreadyExistsException if it is not to overwrite and another writer, in any process, came first
     */
    void publish() throws IOException;

    default void publishLines(Iterator<String> lines) throws IOException {
        while (lines.hasNext()) {
            content().write(lines.next().getBytes(UTF_8));
            content().write('\n');
        }
        publish();
    }
}
