package dev.millrace.connector.api;

import dev.millrace.engine.storage.Checkpoint;
import dev.millrace.engine.storage.PipelineFolder;
import dev.millrace.engine.storage.StateFiles;
import org.apache.hadoop.fs.Path;

/**
 * Where one flow keeps what it knows, until its table is fully refreshed.
 *
 * @param flow its key among the flows of its table
 * @param state its folder beside the checkpoint
 * @param fence throws unless this process still holds the lease. Run it before each write.
 */
public record FlowStorage(
        StateFiles files, PipelineFolder pipeline, String flow, Checkpoint checkpoint, Path state, Runnable fence) {

    /** Holds a folder for each source that needs one outside the checkpoint. A reset leaves only their {@code schema.json}. */
    public Path sources() {
        return new Path(state, "files");
    }

    /** Holds the copies of the values that the flow has rescued. */
    public Path rescued() {
        return new Path(state, "rescued");
    }
}
