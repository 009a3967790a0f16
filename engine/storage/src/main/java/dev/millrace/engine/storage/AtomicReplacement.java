package dev.millrace.engine.storage;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Replaces a file where a rename never does, and an overwrite empties the file before it fills it. Both are so on ADLS.
 *
 * <p>The new content is written to a temp file. Then {@code a} is renamed to {@code .a.old}, the temp file to {@code a}, and
 * {@code .a.old} is deleted. While {@code a} is missing, which a crash can make last, {@code .a.old} stands in for it.
 * So whoever reads, lists or deletes through here finds the old content or the new.
 */
record AtomicReplacement(FileSystem fs) {
    private static final String ENDING = ".old";

    void write(Path file, IOConsumer<OutputStream> content) throws IOException {
        Path temp = new Path(file.getParent(), "." + UUID.randomUUID() + ".tmp");
        try {
            try (OutputStream out = fs.create(temp, false)) {
                content.accept(out);
            }
            if (fs.exists(file)) {
                fs.delete(old(file), false);
                rename(file, old(file));
            }
            rename(temp, file);
        } catch (IOException | RuntimeException e) {
            try {
                fs.delete(temp, false);
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
        fs.delete(old(file), false);
    }

    /** Applies the operation to the file, or to the copy that stands in for it. */
    <T> T find(Path file, IOFunction<Path, T> operation) throws IOException {
        try {
            return operation.apply(file);
        } catch (FileNotFoundException missing) {
            if (!isUsed()) {
                throw missing;
            }
        }
        try {
            return operation.apply(old(file));
        } catch (FileNotFoundException missing) {
            // A replacement may have ended between the two looks.
            return operation.apply(file);
        }
    }

    boolean hasOldCopy(Path file) throws IOException {
        return isUsed() && fs.exists(old(file));
    }

    /** Call it before the file is deleted, or a copy that a crash has left would come to stand in for it. */
    void deleteOldCopy(Path file) throws IOException {
        if (isUsed()) {
            fs.delete(old(file), false);
        }
    }

    /** The listing, with each copy that stands in for a file under that file's name. */
    List<FileStatus> list(Path folder) throws IOException {
        List<FileStatus> children = List.of(fs.listStatus(folder));
        if (isUsed()) {
            Set<String> names =
                    children.stream().map(child -> child.getPath().getName()).collect(Collectors.toSet());
            for (FileStatus child : children) {
                String name = child.getPath().getName();
                if (name.matches("\\..+\\" + ENDING)) {
                    String original = name.substring(1, name.length() - ENDING.length());
                    if (!names.contains(original)) {
                        child.setPath(new Path(child.getPath().getParent(), "./" + original));
                    }
                }
            }
        }
        return children;
    }

    /** A disk and S3 replace a file in one step, and are spared the further requests. */
    private boolean isUsed() {
        return !PendingFile.supports(fs);
    }

    private void rename(Path from, Path to) throws IOException {
        if (!fs.rename(from, to)) {
            throw new IOException("the file system refused to rename it");
        }
    }

    private static Path old(Path file) {
        return new Path(file.getParent(), "./." + file.getName() + ENDING);
    }
}
