package dev.millrace.engine.planning.changes;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/**
 * Where the flows of a pipeline stood when a triggered update last ended. It only saves work: without it, each flow finds
 * out for itself that it has nothing to do. This is a stored format; times are milliseconds since 1970.
 *
 * @param pipeline a digest of the whole definition, if that update validated it and maintained all its tables; or else 0
 * @param changedAt when a flow last had work, and {@code tendedAt} when the tables were last maintained
 * @param tables the pipeline's own, by folder
 * @param flows those that had caught up, by a digest of each one's definition
 */
record LastUpdate(
        String update,
        long pipeline,
        long changedAt,
        long tendedAt,
        Map<String, CommitMarker> tables,
        Map<Long, Flow> flows) {
    static final LastUpdate NONE = new LastUpdate("", 0, 0, 0, Map.of(), Map.of());

    /** @param checkpoint a digest of the batches in its checkpoint, in this generation of its table */
    record Flow(Inputs inputs, String generation, long checkpoint) {}

    /**
     * What a flow's inputs were before it ran, all of which it has therefore taken.
     *
     * @param tables by folder
     * @param files a digest of the versions of its connectors' sources
     */
    record Inputs(Map<String, CommitMarker> tables, long files) {}

    /**
     * Compaction is due a day after a change, and VACUUM a retention later, whatever that is. So a pipeline with nothing
     * new is still maintained, after 1, 2, 4, 8 and so on days.
     */
    boolean isMaintenanceDue(Instant now) {
        return now.toEpochMilli() - tendedAt > Math.max(Duration.ofDays(1).toMillis(), tendedAt - changedAt);
    }
}
