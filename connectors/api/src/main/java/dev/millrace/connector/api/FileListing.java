package dev.millrace.connector.api;

import java.util.List;

/** A file index of Spark's that also implements this lets a materialized view tell whether those files have changed. */
public interface FileListing {
    /** The folder, as a person would write it. */
    String folder();

    List<String> paths();

    /** For each file, what changes with its content, as anything that can be written as JSON. A digest of it is stored. */
    List<?> versions();

    /** A number for all else that decides the rows. It is stored. */
    long settings();
}
