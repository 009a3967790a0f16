package dev.millrace.engine.observability.eventlog;

import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * How far an event log has got. It is committed with the events, so the two never disagree. This is a stored format.
 *
 * @param sequence the number of the last event
 * @param update the last update whose creation is logged, and {@code earlier} a few before it, which may yet be retried
 * @param tables by dataset, the last commit whose counts are logged
 * @param pending the files of {@link PendingEvents} that are logged, and may not have been deleted yet
 */
record EventLogPosition(
        long sequence,
        String update,
        List<String> earlier,
        Map<String, TableCommit.Position> tables,
        List<String> pending) {
    static final EventLogPosition START = new EventLogPosition(0, "", List.of(), Map.of(), List.of());

    EventLogPosition {
        earlier = Objects.requireNonNullElse(earlier, List.of());
        pending = Objects.requireNonNullElse(pending, List.of());
    }
}
