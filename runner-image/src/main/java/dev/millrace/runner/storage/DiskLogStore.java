package dev.millrace.runner.storage;

import io.delta.storage.HadoopFileSystemLogStore;
import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Delta's log on a disk. Delta's own store checks and then renames, so two processes can both win a version. */
public final class DiskLogStore extends HadoopFileSystemLogStore {
    public DiskLogStore(Configuration hadoop) {
        super(hadoop);
    }

    @Override
    public void write(Path path, Iterator<String> actions, Boolean overwrite, Configuration hadoop) throws IOException {
        try (var file = PendingFile.open(path.getFileSystem(hadoop), path, overwrite)) {
            file.publishLines(actions);
        }
    }

    /** Delta asks this of its Parquet checkpoints, which it writes through the file system and not through here. */
    @Override
    public Boolean isPartialWriteVisible(Path path, Configuration hadoop) {
        return true;
    }
}
