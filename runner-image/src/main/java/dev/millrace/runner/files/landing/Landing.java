package dev.millrace.runner.files.landing;

import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.files.options.DataFormat;
import dev.millrace.runner.files.options.FileRead;
import dev.millrace.runner.files.options.Glob;
import dev.millrace.runner.files.options.OptionValues;
import dev.millrace.runner.files.options.ReadOptions;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.zip.CRC32C;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.fs.s3a.S3AFileSystem;

/** The place that a read takes its files from. */
public final class Landing {
    private static final Pattern HIDDEN = Pattern.compile("/\\.|/_(?![^/]*=[^/]*/)|\\._COPYING_$");

    private final String path;
    private final Glob glob;
    private final FileSystem fs;
    private final Path root;
    private final int rootLength;
    private final Predicate<String> named;
    private final long after;
    private final long before;
    private final long leastSize;

    public Landing(String path, ReadOptions options, Configuration hadoop) {
        this.path = path;
        try {
            this.glob = Glob.of(
                    path,
                    options.flag("useStrictGlobber", options.spelling() != FileRead.Spelling.CLOUD_FILES),
                    options.flag("recursiveFileLookup", options.spelling() != FileRead.Spelling.PATH));
            this.fs = new Path(glob.root()).getFileSystem(hadoop);
        } catch (PatternSyntaxException e) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "The path %s is not a valid glob.".formatted(path),
                    "Close each [ and {, or put a backslash before it.");
        } catch (UnsupportedFileSystemException | IllegalArgumentException e) {
            throw new ProblemException(
                    Reason.SourceNotFound,
                    "The path '%s' is not in a file system that is known here.".formatted(path),
                    "Turn it into a real location with pathMappings or --map.");
        } catch (IOException e) {
            throw unavailable("open", path, e);
        }
        this.root = fs.makeQualified(new Path(glob.root()));
        this.rootLength = root().length();
        this.named = options.text("pathGlobFilter")
                .map(filter -> Glob.forNames(filter).asMatchPredicate())
                .orElse(name -> true);
        this.after = moment(options, "modifiedAfter", Long.MIN_VALUE);
        this.before = moment(options, "modifiedBefore", Long.MAX_VALUE);
        // An empty file is most often one that is about to be written.
        this.leastSize = options.is("format", DataFormat.BINARY.label()) ? 0 : 1;
    }

    /** The qualified path that every file's path starts with. It has no slash at its end. */
    public String root() {
        return root.toString().replaceAll("/$", "");
    }

    public boolean exists() {
        try {
            return fs.exists(root);
        } catch (IOException e) {
            throw unavailable("list", path, e);
        }
    }

    /** The wanted files, oldest first. */
    public List<LandedFile> list() {
        var found = new ArrayList<LandedFile>();
        try {
            // S3 lists a whole tree a thousand keys at a time, where a walk would cost a request for each folder.
            if (fs instanceof S3AFileSystem && glob.root().equals(path)) {
                listTree(found);
            } else {
                walk(root, found);
            }
        } catch (IOException e) {
            throw unavailable("list", path, e);
        }
        found.sort(Comparator.comparingLong(LandedFile::modified).thenComparing(LandedFile::path));
        return found;
    }

    /** The file with a checksum, if one is cheap to have. Empty if the file has gone. */
    public Optional<LandedFile> summed(LandedFile file) {
        if (file.checksum() != null || file.size() > LandedFile.MAX_SUMMED_BYTES) {
            return Optional.of(file);
        }
        Path location = new Path(file.path());
        try (InputStream in = fs.open(location)) {
            var crc = new CRC32C();
            crc.update(in.readNBytes((int) file.size()));
            return Optional.of(
                    new LandedFile(file.path(), file.size(), file.modified(), Long.toHexString(crc.getValue())));
        } catch (IOException e) {
            // Java reports a local file that it may not read as not found.
            if (e instanceof FileNotFoundException
                    && !String.valueOf(e.getMessage()).contains("Permission denied")) {
                return Optional.empty();
            }
            throw unavailable("read", file.display(), e);
        }
    }

    public Problem waiting() {
        return new Problem(
                Reason.WaitingForFiles,
                (exists() ? "There are no files to read in %s yet." : "The path %s does not exist yet.")
                        .formatted(path),
                "The flow goes on when files arrive. If they are there, check the path, its mappings and the filters.",
                null);
    }

    private void walk(Path folder, List<LandedFile> found) throws IOException {
        FileStatus[] children;
        try {
            children = fs.listStatus(folder);
        } catch (FileNotFoundException e) {
            return;
        }
        for (FileStatus child : children) {
            if (!child.isDirectory()) {
                consider(child, found);
                continue;
            }
            String relative = child.getPath().toString().substring(rootLength);
            if (!HIDDEN.matcher(relative + "/").find() && glob.reachesInto(relative)) {
                walk(child.getPath(), found);
            }
        }
    }

    private void listTree(List<LandedFile> found) throws IOException {
        if (fs.exists(root)) {
            for (var files = fs.listFiles(root, true); files.hasNext(); ) {
                consider(files.next(), found);
            }
        }
    }

    private void consider(FileStatus file, List<LandedFile> found) {
        String full = file.getPath().toString();
        String relative = full.substring(rootLength);
        if (!HIDDEN.matcher(relative).find() && glob.matches(relative) && passesFilters(file)) {
            String etag = file instanceof EtagSource tagged ? tagged.getEtag() : null;
            found.add(new LandedFile(full, file.getLen(), file.getModificationTime(), etag));
        }
    }

    private boolean passesFilters(FileStatus file) {
        return file.getLen() >= leastSize
                && file.getModificationTime() > after
                && file.getModificationTime() < before
                && named.test(file.getPath().getName());
    }

    private static long moment(ReadOptions options, String name, long otherwise) {
        return options.text(name)
                .map(text -> OptionValues.moment(text, options.zone()).toEpochMilli())
                .orElse(otherwise);
    }

    static ProblemException unavailable(String verb, String path, IOException e) {
        var problem = new Problem(
                Reason.StorageUnavailable,
                "Could not %s %s (%s: %s).".formatted(verb, path, e.getClass().getSimpleName(), e.getMessage()),
                "Check that it can be reached, and that this user has the rights to it.",
                null);
        return new ProblemException(problem, null, e);
    }
}
