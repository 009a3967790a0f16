package dev.millrace.connector.files;

import com.google.common.collect.Lists;
import dev.millrace.connector.files.landing.Checksums;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.landing.PartialFiles;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which files a stream passes over at its first start.
 *
 * @param until if the flow was told where to start, the time up to which its table has the files' rows
 */
record StartFilter(ReadOptions options, @Nullable Long until) {
    private static final String OPTION = "multipartAtStart";

    /** An upload is taken to last no longer than this, and a second for each megabyte. */
    private static final Duration UPLOAD_TIME = Duration.ofHours(1);

    private static final long UPLOAD_BYTES_PER_MILLI = 1000;
    private static final int SUMMED_FILES = 1000;
    private static final long SUMMED_BYTES = 1L << 30;

    /** The newest have checksums, so that one which is still being added to gives its later rows. */
    List<LandedFile> passedOver(Supplier<List<LandedFile>> listing, Checksums checksums) {
        if (until == null && options.flag("includeExistingFiles", true)) {
            return List.of();
        }
        List<LandedFile> files = Lists.reverse(until == null ? listing.get() : upTo(until, listing.get()));
        List<LandedFile> newest = FileStream.first(files, SUMMED_FILES, SUMMED_BYTES);
        return Stream.concat(checksums.summed(newest).stream(), files.stream().skip(newest.size()))
                .toList();
    }

    /** S3 gives a multipart object the time at which its upload began, and does not tell when that ended. */
    private List<LandedFile> upTo(long time, List<LandedFile> listed) {
        List<LandedFile> older =
                listed.stream().filter(file -> file.modified() <= time).toList();
        List<LandedFile> doubtful =
                older.stream().filter(file -> mayHaveEndedAfter(time, file)).toList();
        if (!doubtful.isEmpty() && !options.has(OPTION)) {
            throw new ProblemException(
                    Reason.RowsWouldBeLost,
                    "The file %s was uploaded in parts, from shortly before %s%s. It may have arrived after that time."
                            .formatted(
                                    doubtful.get(0).display(),
                                    Instant.ofEpochMilli(time),
                                    PartialFiles.others(doubtful, "as were")),
                    "Set the option %s to READ if the table lacks the rows of such files, or to SKIP if it has them."
                                    .formatted(OPTION)
                            + " To read only some, upload those again and set SKIP.");
        }
        return older.stream()
                .filter(file -> !(options.is(OPTION, "READ") && mayHaveEndedAfter(time, file)))
                .toList();
    }

    private static boolean mayHaveEndedAfter(long time, LandedFile file) {
        return file.wasUploadedInParts()
                && file.modified() + UPLOAD_TIME.toMillis() + file.size() / UPLOAD_BYTES_PER_MILLI > time;
    }
}
