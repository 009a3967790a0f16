package dev.millrace.connector.files.landing;

import dev.millrace.connector.files.landing.FileEnding.State;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * Finds the files that are still being written. It takes evidence, and no age alone: a file was modified lately, and either
 * its end is cut off, or its end tells nothing and it changes while it is watched.
 */
public record PartialFiles(ReadOptions options, Configuration hadoop) {
    /** After this time without a change, a file is all that it will be. Its reader then reports what it lacks. */
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(10);

    private static final Duration WATCH = Duration.ofSeconds(1);

    /**
     * Each such file, with as much of it as can be read alone.
     *
     * @param listedAt when they were found as they are given, which for the end of a backlog is long ago
     * @param watchesAll whether a file that ends well is watched too, for a reader that will not come back to it
     * @param endsItsLines whether the file's writer is known to end each line, so that an open one is cut
     */
    public Map<LandedFile, Optional<LandedFile>> among(
            List<LandedFile> files, long listedAt, boolean watchesAll, Predicate<LandedFile> endsItsLines) {
        List<LandedFile> recent = files.stream()
                .filter(file -> Math.abs(listedAt - file.modified()) < IDLE_TIMEOUT.toMillis() && !appearsWhole(file))
                .toList();
        List<FileEnding> endings = recent.parallelStream()
                .map(file -> FileEnding.of(file, options, hadoop))
                .toList();
        var found = new LinkedHashMap<LandedFile, Optional<LandedFile>>();
        var unsure = new ArrayList<LandedFile>();
        for (int i = 0; i < recent.size(); i++) {
            LandedFile file = recent.get(i);
            FileEnding ending = endings.get(i);
            if (ending.state() == State.CUT || (ending.state() == State.OPEN_LINE && endsItsLines.test(file))) {
                found.put(file, Optional.of(file.upTo(ending.wholeBytes())).filter(part -> part.size() > 0));
            } else if (ending.state() != State.WHOLE || watchesAll) {
                unsure.add(file);
            }
        }
        watch(unsure);
        unsure.stream().filter(this::hasChanged).forEach(file -> found.put(file, Optional.empty()));
        return found;
    }

    /** Whether any of these uploads may still be going on, and has not been abandoned. */
    public static boolean isAnyActive(List<LandedFile> uploads) {
        long since = System.currentTimeMillis() - IDLE_TIMEOUT.toMillis();
        return uploads.stream()
                .anyMatch(file -> file.modified() > since
                        || (file.changed() != null && file.changed() > TimeUnit.MILLISECONDS.toMicros(since)));
    }

    public static Problem waiting(List<LandedFile> files) {
        return new Problem(
                Reason.WaitingForFiles,
                "The file %s is cut short or still being written%s."
                        .formatted(files.get(0).display(), others(files, "as are")),
                ("It is read once it is complete. After %d minutes without a change it is read as it is, and"
                                + " what it lacks is reported.")
                        .formatted(IDLE_TIMEOUT.toMinutes()),
                null);
    }

    public static Problem uploading(List<LandedFile> files) {
        return new Problem(
                Reason.WaitingForFiles,
                "The file %s has an upload's temporary name%s."
                        .formatted(files.get(0).display(), others(files, "as have")),
                "It is read once it is renamed. To read such names, ask for their ending in the path or in pathGlobFilter.",
                null);
    }

    /** The end of a sentence about the first of these files. */
    public static String others(List<LandedFile> files, String verb) {
        return files.size() == 1 ? "" : ", %s %d more".formatted(verb, files.size() - 1);
    }

    /** An object is there only once its upload has ended. */
    private static boolean appearsWhole(LandedFile file) {
        return file.path().matches("(?s)(s3a?|gs):.*");
    }

    private static long age(LandedFile file) {
        return System.currentTimeMillis() - file.modified();
    }

    /** Returns once the youngest has had the time to change. */
    private static void watch(List<LandedFile> files) {
        long youngest = files.stream().mapToLong(PartialFiles::age).min().orElse(WATCH.toMillis());
        try {
            Thread.sleep(Math.max(0, WATCH.toMillis() - Math.max(0, youngest)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean hasChanged(LandedFile file) {
        Path path = new Path(file.path());
        try {
            FileStatus now = path.getFileSystem(hadoop).getFileStatus(path);
            return now.getLen() != file.size();
        } catch (IOException e) {
            // Its reader says what has become of it.
            return false;
        }
    }
}
