package dev.millrace.engine.language;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** The folders that one update makes for its sources. Python imports from them for as long as it runs. */
public final class TempFolders implements AutoCloseable {
    private final List<Path> folders = new ArrayList<>();
    private @Nullable Path root;

    public Path newFolder() {
        try {
            if (root == null) {
                root = Files.createTempDirectory("millrace-sources").toRealPath();
            }
            Path folder = Files.createDirectory(root.resolve(String.valueOf(folders.size())));
            folders.add(folder);
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<Path> folders() {
        return List.copyOf(folders);
    }

    /** Writes a file into one of the folders. */
    static Path write(Path folder, String name, String text) {
        try {
            return Files.writeString(folder.resolve(Path.of(name).getFileName()), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        if (root != null) {
            FileUtils.deleteQuietly(root.toFile());
        }
    }
}
