package dev.millrace.operator.notification;

import dev.millrace.api.NotificationSpec.Event;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.report.FlowReport;
import dev.millrace.report.FlowState;
import dev.millrace.report.UpdateState;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Decides what a change of an update's status is worth telling. It looks at the change and never at the state, and only
 * one operator can write a given change. So each change is told by one notice.
 */
final class NoticeRules {
    /** A driver names its flows, and must not be able to fill the operator's memory or a mailbox with them. */
    private static final int MAX_REMEMBERED = 1000;

    /** What the update that runs has reported lately. */
    private record Notified(String updateUid, Map<String, Instant> failures) {
        boolean isNew(String failure, Instant now) {
            return failures.size() < MAX_REMEMBERED && failures.putIfAbsent(failure, now) == null;
        }
    }

    private final Duration quiet;
    private final Map<ResourceID, Notified> byPipeline = new ConcurrentHashMap<>();

    NoticeRules(Duration quiet) {
        this.quiet = quiet;
    }

    List<Notice> of(Pipeline pipeline, PipelineUpdateStatus before, PipelineUpdate update, Instant now) {
        var status = update.getStatus();
        if (Updates.validates(update)) {
            // Whoever asks for a validation awaits its answer. The operator's own is how a broken edit shows.
            return status.state == UpdateState.Failed && !Updates.isManual(update)
                    ? List.of(Notice.of(Event.UpdateFailed, pipeline, update, List.of(), now))
                    : List.of();
        }
        var failed = failedFlows(status);
        var known = failedFlows(before).stream().map(NoticeRules::key).collect(Collectors.toSet());
        var fresh = failed.stream()
                .filter(flow -> !known.contains(key(flow)) && isNew(pipeline, update, "flow " + key(flow), now))
                .toList();
        var notices = new ArrayList<Notice>();
        if (!fresh.isEmpty()) {
            notices.add(Notice.of(Event.FlowFailed, pipeline, update, fresh, now));
        }
        if (status.state == UpdateState.Completed) {
            notices.add(Notice.of(Event.UpdateSucceeded, pipeline, update, failed, now));
        } else if (status.state == UpdateState.Failed) {
            notices.add(Notice.of(Event.UpdateFailed, pipeline, update, failed, now));
        } else if (status.nextAttemptTime != null
                && !status.nextAttemptTime.equals(before.nextAttemptTime)
                && isNew(pipeline, update, "attempt " + status.reason, now)) {
            notices.add(Notice.of(Event.AttemptFailed, pipeline, update, failed, now));
        }
        return notices;
    }

    void forget(ResourceID pipeline) {
        byPipeline.remove(pipeline);
    }

    /** Only a Pipeline's own reconciliation comes here, so its entry needs no lock. */
    private boolean isNew(Pipeline pipeline, PipelineUpdate update, String failure, Instant now) {
        var notified = byPipeline.merge(
                ResourceID.fromResource(pipeline),
                new Notified(update.getMetadata().getUid(), new HashMap<>()),
                (last, blank) -> last.updateUid().equals(blank.updateUid()) ? last : blank);
        notified.failures().values().removeIf(time -> !time.plus(quiet).isAfter(now));
        return notified.isNew(failure, now);
    }

    private static List<FlowReport> failedFlows(PipelineUpdateStatus status) {
        return status.flows.stream()
                .filter(flow -> flow.state() == FlowState.Failed)
                .toList();
    }

    /** The flows of two tables may share a name. */
    private static String key(FlowReport flow) {
        return flow.dataset() + "/" + flow.name();
    }
}
