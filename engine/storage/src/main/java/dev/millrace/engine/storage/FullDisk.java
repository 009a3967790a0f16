package dev.millrace.engine.storage;

import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Knows a full disk by the system's words for ENOSPC and EDQUOT, which are all that Java passes on. */
public final class FullDisk {
    private static final Pattern WORDS = Pattern.compile("No space left on device|Dis[ck] quota exceeded");

    private FullDisk() {}

    /** Empty unless a full disk is among the error's causes. */
    public static Optional<ProblemException> explain(Throwable error) {
        List<Throwable> causes = ExceptionUtils.getThrowableList(error);
        String disk = causes.stream()
                .filter(FileSystemException.class::isInstance)
                .map(cause -> "The disk that holds " + ((FileSystemException) cause).getFile())
                .findFirst()
                .orElse("The disk of the storage, or that of Spark's temporary files,");
        return causes.stream()
                .filter(IOException.class::isInstance)
                .flatMap(cause ->
                        WORDS.matcher(String.valueOf(cause.getMessage())).results())
                .map(MatchResult::group)
                .findFirst()
                .map(words -> new ProblemException(
                        new Problem(
                                Reason.StorageUnavailable,
                                "%s is full (%s).".formatted(disk, words),
                                "Free some space or enlarge the volume, and run again. What was committed is unharmed.",
                                null),
                        null,
                        error));
    }

    /** The error with the file's name if the disk is full, since a failed write does not say which disk it was. */
    static IOException naming(Object file, IOException error) {
        return error instanceof FileSystemException || explain(error).isEmpty()
                ? error
                : new FileSystemException(file.toString(), null, error.getMessage());
    }
}
