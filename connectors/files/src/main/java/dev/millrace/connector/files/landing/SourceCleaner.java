package dev.millrace.connector.files.landing;

import dev.millrace.connector.files.options.OptionValues;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** The option cleanSource: deletes or moves files some time after their rows were committed. */
public final class SourceCleaner {
    private final Configuration hadoop;
    private final String root;
    private final Duration retention;
    private final @Nullable String destination;

    private SourceCleaner(Configuration hadoop, String root, Duration retention, @Nullable String destination) {
        this.hadoop = hadoop;
        this.root = root;
        this.retention = retention;
        this.destination = destination;
    }

    public static Optional<SourceCleaner> of(ReadOptions options, LandingZone landing, Configuration hadoop) {
        if (!options.has("cleanSource") || options.is("cleanSource", "OFF")) {
            return Optional.empty();
        }
        Duration retention =
                OptionValues.span(options.text("cleanSource.retentionDuration").orElse("30 days"));
        String destination = options.text("cleanSource.moveDestination")
                .filter(unused -> options.is("cleanSource", "MOVE"))
                .map(folder -> new LandingZone(folder, options, hadoop).root())
                .orElse(null);
        if (destination != null && (destination + "/").startsWith(landing.root() + "/")) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "cleanSource.moveDestination is inside the folder that is read, so moved files would be read again.",
                    "Choose a folder outside " + LandedFile.display(landing.root()) + ".");
        }
        return Optional.of(new SourceCleaner(hadoop, landing.root(), retention, destination));
    }

    public boolean isDue(Instant readAt) {
        return !readAt.plus(retention).isAfter(Instant.now());
    }

    /** Cleans the file if it is due and is still the version that was read. A failure is a warning. */
    public Optional<Problem> clean(LandedFile file, Instant readAt) {
        if (!isDue(readAt)) {
            return Optional.empty();
        }
        Path source = new Path(file.path());
        try {
            FileSystem fs = source.getFileSystem(hadoop);
            FileStatus now = fs.getFileStatus(source);
            // An object store may give milliseconds in a listing, and whole seconds for one object.
            boolean same = now.getLen() == file.size() && now.getModificationTime() / 1000 == file.modified() / 1000;
            if (same && !(destination == null ? fs.delete(source, false) : move(fs, source))) {
                throw new IOException("the file system refused");
            }
            return Optional.empty();
        } catch (FileNotFoundException e) {
            return Optional.empty();
        } catch (IOException e) {
            Problem cause =
                    LandingZone.unavailable("clean away", file.display(), e).problem();
            return Optional.of(new Problem(Reason.MaintenanceFailed, cause.message(), cause.remedy(), null));
        }
    }

    private boolean move(FileSystem fs, Path source) throws IOException {
        String relative = source.toString().substring(root.length());
        Path target = new Path(destination + (relative.isEmpty() ? "/" + source.getName() : relative));
        FileSystem to = target.getFileSystem(hadoop);
        if (to.exists(target)) {
            throw new IOException(LandedFile.display(target.toString()) + " exists");
        }
        to.mkdirs(target.getParent());
        return to.getUri().equals(fs.getUri())
                ? fs.rename(source, target)
                : FileUtil.copy(fs, source, to, target, true, hadoop);
    }
}
