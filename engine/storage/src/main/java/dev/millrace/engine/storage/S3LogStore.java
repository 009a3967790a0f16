package dev.millrace.engine.storage;

import io.delta.storage.S3SingleDriverLogStore;
import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Delta's log on S3. Delta's own store, whose listing this keeps, holds off rivals only within one JVM. */
public final class S3LogStore extends S3SingleDriverLogStore {
    public S3LogStore(Configuration hadoop) {
        super(hadoop);
    }

    @Override
    public void write(Path path, Iterator<String> actions, Boolean overwrite, Configuration hadoop) throws IOException {
        try (var file = PendingFile.open(path.getFileSystem(hadoop), path, overwrite)) {
            file.publishLines(actions);
        }
    }
}
