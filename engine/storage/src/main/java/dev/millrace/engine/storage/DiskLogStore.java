package dev.millrace.engine.storage;

import io.delta.storage.HadoopFileSystemLogStore;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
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

    /** Hadoop's store asks for the status of every file in the log, and there are two for each commit of 30 days. */
    @Override
    public Iterator<FileStatus> listFrom(Path path, Configuration hadoop) throws IOException {
        String[] names = new File(path.getParent().toUri().getPath())
                .list((folder, name) -> name.compareTo(path.getName()) >= 0);
        if (names == null) {
            return super.listFrom(path, hadoop);
        }
        Arrays.sort(names);
        FileSystem fs = path.getFileSystem(hadoop);
        List<FileStatus> found = new ArrayList<>();
        for (String name : names) {
            try {
                found.add(fs.getFileStatus(new Path(path.getParent(), name)));
            } catch (FileNotFoundException e) {
                // It was cleaned away meanwhile.
            }
        }
        return found.iterator();
    }

    /** Delta asks this of its Parquet checkpoints, which it writes through the file system and not through here. */
    @Override
    public Boolean isPartialWriteVisible(Path path, Configuration hadoop) {
        return true;
    }
}
