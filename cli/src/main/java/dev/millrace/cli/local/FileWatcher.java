package dev.millrace.cli.local;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.millrace.engine.language.SourceFiles;
import dev.millrace.report.ProblemException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Notices edits to a pipeline's files. It compares times and sizes, which works on every file system and editor. */
final class FileWatcher {
    private static final Duration POLL = Duration.ofMillis(200);

    private final List<Path> paths;
    private final CompletableFuture<Void> interrupted;
    private List<String> seen;

    FileWatcher(List<Path> paths, CompletableFuture<Void> interrupted) {
        this.paths = paths;
        this.interrupted = interrupted.copy();
        this.seen = look();
    }

    /** Waits until the files have changed and then stayed the same. False if the user stops it first. */
    boolean awaitChange() {
        List<String> last = seen;
        while (!interrupted.isDone()) {
            Uninterruptibles.sleepUninterruptibly(POLL);
            List<String> now = look();
            if (now.equals(last) && !now.equals(seen)) {
                seen = now;
                return !interrupted.isDone();
            }
            last = now;
        }
        return false;
    }

    private List<String> look() {
        try {
            return paths.stream()
                    .flatMap(path -> SourceFiles.under(path, LocalPipeline.ENDINGS).stream())
                    .map(file -> file + " " + file.toFile().lastModified() + " "
                            + file.toFile().length())
                    .toList();
        } catch (ProblemException e) {
            // An editor may remove a file for a moment as it saves. If it stays away, the update says so.
            return List.of();
        }
    }
}
