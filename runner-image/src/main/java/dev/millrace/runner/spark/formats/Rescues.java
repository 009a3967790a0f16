package dev.millrace.runner.spark.formats;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.util.CollectionAccumulator;

/**
 * Where the tasks of a flow leave copies of the values that they rescue.
 *
 * @param folder takes a draft from each slice that has any
 * @param guarded whether a copy says only where the value is
 */
public record Rescues(CollectionAccumulator<Part> parts, String folder, boolean guarded) implements Serializable {

    /**
     * The draft of one slice.
     *
     * @param file a name for the version of the file that was read
     * @param scan tells the scans of one file apart
     * @param draft the name of the copies in the folder
     */
    public record Part(String file, String scan, long start, long rows, String draft) implements Serializable {}

    /** What tasks have reported since the last call. */
    public List<Part> take() {
        List<Part> reported = parts.value();
        parts.reset();
        return reported;
    }
}
