package dev.millrace.connector.files.options;

import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One read of files, as the user wrote it.
 *
 * @param path a folder, a file or a glob, with path mappings already applied
 * @param options the options as text, {@code format} included
 * @param plain set if it was given to one of PySpark's readers of files
 */
public record FileRead(
        String path,
        Map<String, String> options,
        Spelling spelling,
        boolean streaming,
        @Nullable PlainReader plain) {
    private static final Set<String> PATH_OPTIONS =
            Set.of("badRecordsPath", "rowValidationXSDPath", "cleanSource.moveDestination");

    /** The spellings share one implementation and differ in their defaults. */
    public enum Spelling {
        READ_FILES,
        /** {@code cloud_files} and the {@code cloudFiles} stream format, whose keys keep their prefix. */
        CLOUD_FILES,
        /** {@code json.`/path`} and PySpark's readers, with Spark's own defaults and no rescued column. */
        PATH
    }

    public FileRead {
        options = Map.copyOf(options);
    }

    public FileRead(String path, Map<String, String> options, Spelling spelling, boolean streaming) {
        this(path, options, spelling, streaming, null);
    }

    /** The path, and any that follow it. */
    public List<String> paths() {
        return plain == null ? List.of(path) : plain.paths();
    }

    public FileRead asStream() {
        return new FileRead(path, options, spelling, true, plain);
    }

    /** A call of read_files, whose path is its one unnamed argument or the option path. */
    public static FileRead ofReadFiles(List<String> arguments, Map<String, String> named, boolean streaming) {
        var options = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
        options.putAll(named);
        String path = arguments.size() == 1 ? arguments.get(0) : arguments.isEmpty() ? options.remove("path") : null;
        if (path == null) {
            throw new ProblemException(
                    Reason.InvalidQuery,
                    "read_files takes a path and named options.",
                    "Write read_files('/path', format => 'json').");
        }
        return new FileRead(path, options, Spelling.READ_FILES, streaming);
    }

    /** Refuses unknown options and bad values. It needs neither Spark nor the files. */
    public void check() {
        checked();
    }

    /** Notes on options that are accepted and have no effect. Call {@link #check} first. */
    public List<Problem> warnings() {
        return checked().warnings();
    }

    /** Applies path mappings to the options that hold paths. */
    public FileRead mapPaths(UnaryOperator<String> mapping) {
        var mapped = new HashMap<>(options);
        mapped.replaceAll(
                (key, value) -> PATH_OPTIONS.contains(OptionCheck.canonical(key)) ? mapping.apply(value) : value);
        return new FileRead(path, mapped, spelling, streaming, plain);
    }

    public OptionCheck checked() {
        return new OptionCheck(this);
    }

    public FileRead withFormat(String format) {
        var complete = new HashMap<>(options);
        complete.put("format", format);
        return new FileRead(path, complete, spelling, streaming, plain);
    }
}
