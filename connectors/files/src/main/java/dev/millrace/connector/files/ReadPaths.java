package dev.millrace.connector.files;

import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.landing.LandingZone;
import dev.millrace.connector.files.landing.PartitionFolders;
import dev.millrace.connector.files.options.FileRead;
import dev.millrace.connector.files.options.PlainReader;
import dev.millrace.connector.files.options.ReadOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** The paths of one read, of which PySpark's readers take several, and the folders in them that give columns. */
final class ReadPaths {
    private final FileRead read;
    private final ReadOptions options;
    private final Configuration hadoop;
    private final List<LandingZone> landings;

    ReadPaths(FileRead read, ReadOptions options, Configuration hadoop) {
        this.read = read;
        this.options = options;
        this.hadoop = hadoop;
        this.landings = read.paths().stream()
                .map(path -> new LandingZone(path, options, hadoop))
                .toList();
    }

    /** Whether they were given to one of PySpark's readers, whose code expects the types that Spark gives. */
    boolean arePlain() {
        return read.plain() != null;
    }

    /** A stream has no other. */
    LandingZone first() {
        return landings.get(0);
    }

    /** A file that several paths match is there once. */
    LandingZone.Listing listing() {
        if (landings.size() == 1) {
            return first().listing();
        }
        List<LandingZone.Listing> all =
                landings.stream().map(LandingZone::listing).toList();
        return new LandingZone.Listing(
                once(all.stream().flatMap(found -> found.files().stream()).toList()),
                once(all.stream().flatMap(found -> found.uploads().stream()).toList()));
    }

    private static List<LandedFile> once(List<LandedFile> files) {
        Set<String> seen = new TreeSet<>();
        return files.stream().filter(file -> seen.add(file.path())).toList();
    }

    /** For PySpark's readers, a folder that a path names or matches is no column unless it is below the base path. */
    PartitionFolders folders(List<LandedFile> files) {
        PlainReader reader = read.plain();
        if (reader == null || options.partitionColumns().isPresent()) {
            return new PartitionFolders(first().root(), options);
        }
        String base = reader.options().get(PlainReader.BASE_PATH);
        if (base != null) {
            return new PartitionFolders(qualified(base), options);
        }
        Set<String> names = new TreeSet<>();
        List<String> parents = files.stream()
                .map(file -> StringUtils.substringBeforeLast(file.path(), "/") + "/")
                .filter(parent -> parent.contains("="))
                .distinct()
                .toList();
        for (int i = 0; i < landings.size() && !parents.isEmpty(); i++) {
            String root = landings.get(i).root() + "/";
            int depth = StringUtils.countMatches(qualified(read.paths().get(i)), '/') + 1;
            for (String parent : parents) {
                int end = parent.startsWith(root) ? StringUtils.ordinalIndexOf(parent, "/", depth) : -1;
                if (end >= 0) {
                    names.addAll(new PartitionFolders(parent.substring(0, end), options)
                            .of(parent)
                            .keySet());
                }
            }
        }
        String common = StringUtils.getCommonPrefix(
                landings.stream().map(landing -> landing.root() + "/").toArray(String[]::new));
        return new PartitionFolders(
                common.contains("/") ? StringUtils.substringBeforeLast(common, "/") : "", List.copyOf(names));
    }

    private String qualified(String written) {
        Path path = new Path(written);
        try {
            return path.getFileSystem(hadoop).makeQualified(path).toString().replaceAll("/$", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
