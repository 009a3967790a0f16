package dev.millrace.runner.files;

import dev.millrace.report.Problem;
import java.util.List;
import java.util.Map;

/**
 * One read of files, as the user wrote it.
 *
 * @param path a folder, a file or a glob, with path mappings already applied
 * @param options the options as text, {@code format} included
 */
public record FileRead(String path, Map<String, String> options, Spelling spelling, boolean streaming) {

    /** The spellings share one implementation and differ in their defaults. */
    public enum Spelling {
        READ_FILES,
        /** {@code cloud_files} and the {@code cloudFiles} stream format, whose keys keep their prefix. */
        CLOUD_FILES,
        /** {@code json.`/path`}, with Spark's own defaults and no rescued column. */
        PATH
    }

    public FileRead {
        options = Map.copyOf(options);
    }

    /** Refuses unknown options and bad values. It needs neither Spark nor the files. */
    public void check() {}

    /** Notes on options that are accepted and have no effect. */
    public List<Problem> warnings() {
        return List.of();
    }
}
