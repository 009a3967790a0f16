package dev.millrace.runner.driver;

import dev.millrace.protocol.Excerpt;
import dev.millrace.protocol.PipelineGraph;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Problem;
import java.util.List;
import java.util.Optional;

/** An update under way, as much of it as the driver needs. No method but {@link #await} blocks. */
interface Run {
    Report report();

    /** The last report, once all that the update held is let go. */
    Report await();

    /** Empty until the definition is known to be valid. */
    Optional<PipelineGraph> graph();

    List<Excerpt> excerpts();

    void cancel();

    void fail(Problem problem);

    interface Starter {
        /** Starts the update, and calls {@code onProgress} whenever its report may have changed. */
        Run start(UpdateRequest request, Runnable onProgress);
    }
}
