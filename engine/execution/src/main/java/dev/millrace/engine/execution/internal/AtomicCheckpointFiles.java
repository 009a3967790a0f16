package dev.millrace.engine.execution.internal;

import dev.millrace.engine.storage.PendingFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.streaming.checkpointing.CheckpointFileManager.CancellableFSDataOutputStream;
import org.apache.spark.sql.execution.streaming.checkpointing.FileSystemBasedCheckpointFileManager;

/**
 * Writes streaming checkpoints by put-if-absent. Spark checks and then renames, which on S3 is a copy and a delete,
 * and lets two drivers each record different offsets for one batch.
 */
public final class AtomicCheckpointFiles extends FileSystemBasedCheckpointFileManager {
    public AtomicCheckpointFiles(Path checkpoint, Configuration hadoop) {
        super(checkpoint, hadoop);
    }

    @Override
    public CancellableFSDataOutputStream createAtomic(Path path, boolean overwrite) {
        if (!PendingFile.supports(fs())) {
            return super.createAtomic(path, overwrite);
        }
        try {
            if (isLocal()) {
                mkdirs(path.getParent());
            }
            return new Output(PendingFile.open(fs(), path, overwrite));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Spark may close or cancel more than once, and in either order; the first call decides. */
    private static final class Output extends CancellableFSDataOutputStream {
        private final PendingFile file;
        private boolean ended;

        Output(PendingFile file) {
            super(file.content());
            this.file = file;
        }

        @Override
        public synchronized void close() throws IOException {
            if (ended) {
                return;
            }
            ended = true;
            try (file) {
                file.publish();
            } catch (java.nio.file.FileAlreadyExistsException e) {
                throw new FileAlreadyExistsException(e.getMessage());
            }
        }

        @Override
        public synchronized void cancel() {
            ended = true;
            try {
                file.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
