package dev.millrace.connector.files.landing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Follows a file on a disk through renames. A disk gives an inode out again, but then with a later time of birth. */
public final class Inodes {
    private Inodes() {}

    /** Whether the file is the earlier one, whatever its name and content. Empty if it has its inode, and the disk tells no more. */
    public static Optional<Boolean> isSame(LandedFile before, LandedFile file) {
        Long changed = before.changed();
        if (changed == null || before.inode() == null || !before.inode().equals(file.inode())) {
            return Optional.of(false);
        }
        Path path = Path.of(file.display());
        try {
            // Where no birth is recorded, Java gives the time of the last change or 1970. A rename has changed the
            // folder.
            BasicFileAttributes folder = Files.readAttributes(path.resolveSibling("."), BasicFileAttributes.class);
            if (folder.creationTime().equals(folder.lastModifiedTime())
                    || folder.creationTime().toMillis() == 0) {
                return Optional.empty();
            }
            BasicFileAttributes own = Files.readAttributes(path, BasicFileAttributes.class);
            return Optional.of(own.creationTime().to(TimeUnit.MICROSECONDS) <= changed);
        } catch (IOException e) {
            // Its reader says what has become of it.
            return Optional.empty();
        }
    }
}
