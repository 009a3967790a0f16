package dev.millrace.connector.files.internal;

import dev.millrace.connector.api.RescuedCover;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.util.CollectionAccumulator;

/**
 * Where the tasks of a flow leave copies of the values that they rescue.
 *
 * @param folder takes a part from each slice that has any
 * @param cover what policies leave of a copy
 */
public record RescueTarget(CollectionAccumulator<Part> parts, String folder, RescuedCover cover)
        implements Serializable {

    /**
     * The copies from one slice.
     *
     * @param file a name for the version of the file that was read
     * @param scan tells the scans of one file apart
     * @param columns those that the scan uses
     * @param partFile the name of the copies in the folder
     */
    public record Part(String file, String scan, String columns, long start, long end, long rows, String partFile)
            implements Serializable {
        /** Whether the two slices are the same or have no byte in common. */
        public boolean isSplitLike(Part other) {
            return start == other.start ? end == other.end : end <= other.start || other.end <= start;
        }
    }

    /** What tasks have reported since the last call. */
    public List<Part> take() {
        List<Part> reported = parts.value();
        parts.reset();
        return reported;
    }
}
