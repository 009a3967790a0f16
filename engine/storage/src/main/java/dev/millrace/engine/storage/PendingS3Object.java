package dev.millrace.engine.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.hadoop.fs.Options.CreateFileOptionKeys.FS_OPTION_CREATE_CONDITIONAL_OVERWRITE;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.Arrays;
import java.util.UUID;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.Constants;

/**
 * Put-if-absent by {@code If-None-Match}.
 *
 * <p>If the reply to a PUT is lost, the client sends it again and is refused by its own object. Delta would take that
 * for a rival's commit and append the same files once more. So each object carries an id of the write that made it.
 */
final class PendingS3Object implements PendingFile {
    private static final String WRITE_ID = "millrace-write";

    private final FileSystem fs;
    private final Path target;
    private final boolean overwrite;
    private final String writeId = UUID.randomUUID().toString();
    private final FSDataOutputStream content;

    PendingS3Object(FileSystem fs, Path target, boolean overwrite) throws IOException {
        this.fs = fs;
        this.target = target;
        this.overwrite = overwrite;
        var builder = fs.createFile(target).overwrite(true);
        builder.must(FS_OPTION_CREATE_CONDITIONAL_OVERWRITE, !overwrite);
        builder.must(Constants.FS_S3A_CREATE_HEADER + "." + WRITE_ID, writeId);
        // Spares a LIST that looks for a folder of the same name.
        builder.opt(Constants.FS_S3A_CREATE_PERFORMANCE, true);
        this.content = builder.build();
    }

    @Override
    public OutputStream content() {
        return content;
    }

    @Override
    public void publish() throws IOException {
        try {
            content.close();
        } catch (IOException e) {
            if (overwrite) {
                throw e;
            }
            if (!isOurs(e)) {
                throw new FileAlreadyExistsException(target.toString());
            }
        }
    }

    private boolean isOurs(IOException failure) throws IOException {
        try {
            return Arrays.equals(fs.getXAttr(target, Constants.XA_HEADER_PREFIX + WRITE_ID), writeId.getBytes(UTF_8));
        } catch (FileNotFoundException e) {
            failure.addSuppressed(e);
            throw failure;
        }
    }

    @Override
    public void close() {
        content.abort();
    }
}
