package dev.millrace.engine.storage;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import org.apache.hadoop.fs.LocalFileSystem;

/** Put-if-absent by a hard link, which unlike a rename fails if its target exists, on NFS too. */
final class PendingDiskFile implements PendingFile {
    private final Path target;
    private final Path temp;
    private final boolean overwrite;
    private final FileOutputStream file;
    private final OutputStream content;

    PendingDiskFile(LocalFileSystem fs, org.apache.hadoop.fs.Path target, boolean overwrite) throws IOException {
        this.target = fs.pathToFile(target).toPath();
        this.temp = this.target.resolveSibling("." + UUID.randomUUID() + ".tmp");
        this.overwrite = overwrite;
        this.file = new DiskFileSystem.Output(temp.toFile(), false);
        this.content = new BufferedOutputStream(file);
    }

    @Override
    public OutputStream content() {
        return content;
    }

    @Override
    public void publish() throws IOException {
        content.flush();
        file.close();
        if (overwrite) {
            // A checksum that plain Hadoop left for the old content would make its readers refuse the new.
            Files.deleteIfExists(target.resolveSibling("." + target.getFileName() + ".crc"));
            Files.move(temp, target, StandardCopyOption.ATOMIC_MOVE);
        } else {
            link();
        }
        // Unlike FileChannel, this channel ignores an interrupt, which would report a published file as failed.
        try (var folder = AsynchronousFileChannel.open(target.getParent())) {
            folder.force(true);
        }
    }

    private void link() throws IOException {
        try {
            Files.createLink(target, temp);
        } catch (FileAlreadyExistsException e) {
            // An NFS client that missed the reply sends the request again, and is refused by its own link.
            if (!Files.isSameFile(target, temp)) {
                throw e;
            }
        } catch (FileSystemException e) {
            if (FullDisk.explain(e).isPresent()) {
                throw e;
            }
            throw new IOException(
                    "Could not link %s (%s). Storage on a volume needs hard links.".formatted(target, e.getReason()),
                    e);
        }
    }

    @Override
    public void close() throws IOException {
        try {
            file.close();
        } finally {
            Files.deleteIfExists(temp);
        }
    }
}
