package dev.millrace.engine.storage;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.UUID;
import org.apache.commons.io.function.IOConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/** A local folder that behaves as Hadoop's ABFS connector does: a file is empty once it is created, and a rename never replaces. */
public final class AdlsStandIn extends RawLocalFileSystem {
    /** Is told of each change before it is made, as create, write, rename or delete, and may refuse it. */
    volatile IOConsumer<String> before = step -> {};

    private URI uri = URI.create("abfs:///");

    /** Hadoop keeps one file system for each host, so each storage gets its own. */
    static Storage storage(java.nio.file.Path folder) {
        var hadoop = new Configuration();
        hadoop.setClass("fs.abfs.impl", AdlsStandIn.class, AdlsStandIn.class);
        return Storage.at("abfs://" + UUID.randomUUID() + folder, hadoop);
    }

    static AdlsStandIn of(Storage storage) throws IOException {
        return (AdlsStandIn) storage.root().getFileSystem(storage.hadoop());
    }

    @Override
    public void initialize(URI name, Configuration hadoop) throws IOException {
        super.initialize(name, hadoop);
        uri = URI.create("abfs://" + name.getAuthority());
    }

    @Override
    public URI getUri() {
        return uri == null ? URI.create("abfs:///") : uri;
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        FileStatus local = super.getFileStatus(path);
        return new FileStatus(
                local.getLen(), local.isDirectory(), 1, 1, local.getModificationTime(), makeQualified(path));
    }

    @Override
    public boolean mkdirs(Path folder) {
        return pathToFile(folder).mkdirs() || pathToFile(folder).isDirectory();
    }

    @Override
    public FSDataOutputStream create(
            Path file, boolean overwrite, int buffer, short replication, long block, Progressable progress)
            throws IOException {
        if (!overwrite && exists(file)) {
            throw new FileAlreadyExistsException(file.toString());
        }
        before.accept("create");
        OutputStream content = new FilterOutputStream(new java.io.FileOutputStream(pathToFile(file))) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                before.accept("write");
                out.write(bytes, offset, length);
            }
        };
        return new FSDataOutputStream(content, null);
    }

    @Override
    public FSDataOutputStream create(
            Path file,
            FsPermission mode,
            boolean overwrite,
            int buffer,
            short replication,
            long block,
            Progressable progress)
            throws IOException {
        return create(file, overwrite, buffer, replication, block, progress);
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
        before.accept("rename");
        return !exists(to) && pathToFile(from).renameTo(pathToFile(to));
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
        before.accept("delete");
        return super.delete(path, recursive);
    }
}
