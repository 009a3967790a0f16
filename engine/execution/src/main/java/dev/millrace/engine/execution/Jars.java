package dev.millrace.engine.execution;

import dev.millrace.connector.api.Connectors;
import dev.millrace.engine.spark.SparkErrors;
import dev.millrace.engine.storage.Storage;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URL;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.ServiceConfigurationError;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.MutableURLClassLoader;

/** The jars of {@code spec.compute.jars}. Each is fetched once, and stays for the life of the process, as Spark does. */
final class Jars {
    private final MutableURLClassLoader loader = new MutableURLClassLoader(new URL[0], Jars.class.getClassLoader());
    private final Set<String> fetched = new HashSet<>();
    private final Queue<File> unshipped = new ArrayDeque<>();

    /** Lets this thread, and those that it starts, find the jars' classes. */
    public synchronized void load(List<String> locations, Configuration hadoop) {
        for (String location : locations) {
            if (!fetched.contains(location)) {
                fetch(location, hadoop);
                fetched.add(location);
            }
        }
        Thread.currentThread().setContextClassLoader(loader);
        try {
            Connectors.load(loader);
        } catch (ServiceConfigurationError | LinkageError e) {
            throw problem(
                    Reason.InvalidDefinition,
                    "A connector in the jars cannot be loaded: " + SparkErrors.summary(e),
                    "Build it against this release's connector API, add the jars that it needs, and give it a new file name.");
        }
    }

    /** Has executors fetch the jars from the driver. */
    public synchronized void ship(SparkSession spark) {
        for (File jar; (jar = unshipped.poll()) != null; ) {
            spark.sparkContext().addJar(jar.toURI().toString());
        }
    }

    private void fetch(String location, Configuration hadoop) {
        Path pattern = Storage.at(location, hadoop).root();
        try {
            FileSystem fs = pattern.getFileSystem(hadoop);
            // A web server lists nothing.
            List<Path> found = fs.getScheme().startsWith("http")
                    ? List.of(pattern)
                    : Stream.ofNullable(fs.globStatus(pattern))
                            .flatMap(Stream::of)
                            .filter(FileStatus::isFile)
                            .map(FileStatus::getPath)
                            .toList();
            if (found.isEmpty()) {
                throw new FileNotFoundException();
            }
            for (Path jar : found) {
                add(fs, jar);
            }
        } catch (FileNotFoundException e) {
            throw problem(
                    Reason.SourceNotFound,
                    "There is no jar at " + pattern + ".",
                    "Name a file that the driver can reach, or a folder's jars as FOLDER/*.jar.");
        } catch (ZipException e) {
            throw problem(
                    Reason.InvalidDefinition,
                    "A file at " + pattern + " is not a jar.",
                    "Fetch it again, or leave it out.");
        } catch (IOException e) {
            throw problem(
                    Reason.StorageUnavailable,
                    "Could not fetch %s (%s).".formatted(pattern, e.getClass().getSimpleName()),
                    "Check that it can be reached, and that this user may read it.");
        }
    }

    /** Spark's file server knows jars by name alone, so each copy gets one of its own. */
    private void add(FileSystem fs, Path jar) throws IOException {
        File copy = File.createTempFile("millrace-", "-" + jar.getName());
        copy.deleteOnExit();
        FileUtils.copyInputStreamToFile(fs.open(jar), copy);
        new JarFile(copy).close();
        loader.addURL(copy.toURI().toURL());
        unshipped.add(copy);
    }

    private static ProblemException problem(Reason reason, String message, String remedy) {
        return new ProblemException(new Problem(reason, message, remedy, Place.of("spec.compute.jars")));
    }
}
