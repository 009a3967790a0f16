package dev.millrace.operator.notification;

import dev.millrace.api.NotificationSpec.Event;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.naming.Hashes;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.TextLimits;
import dev.millrace.report.FlowReport;
import dev.millrace.report.Reason;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One thing to tell. Its JSON is the body of a webhook, so its field names are public. All of it comes from the update's
 * status, which holds no row's values.
 *
 * @param id the same in each try to deliver it
 */
record Notice(
        String id,
        Event event,
        String time,
        String summary,
        String namespace,
        String pipeline,
        String update,
        @Nullable String cause,
        int attempt,
        @Nullable Reason reason,
        String message,
        long outputRows,
        @Nullable String nextAttemptTime,
        List<FailedFlow> failedFlows,
        int omittedFlows) {

    /** Five texts of the longest kind still fit the 28 KB of a message in Teams. */
    private static final int MAX_FLOWS = 5;

    record FailedFlow(String name, String message) {}

    static Notice of(Event event, Pipeline pipeline, PipelineUpdate update, List<FlowReport> failed, Instant now) {
        var status = update.getStatus();
        String namespace = pipeline.getMetadata().getNamespace();
        var listed = failed.stream()
                .limit(MAX_FLOWS)
                .map(flow -> new FailedFlow(
                        TextLimits.clip(String.valueOf(flow.name())),
                        Objects.toString(flow.message(), "The flow failed.")))
                .toList();
        return new Notice(
                Hashes.of(List.of(update.getMetadata().getUid(), event, now.toString())),
                event,
                now.toString(),
                "Pipeline " + namespace + "/" + Names.of(pipeline) + ": " + outcome(event, update, failed.size()),
                namespace,
                Names.of(pipeline),
                Names.of(update),
                status.cause,
                status.attempt,
                status.reason,
                status.message,
                status.outputRows,
                status.nextAttemptTime,
                listed,
                failed.size() - listed.size());
    }

    private static String outcome(Event event, PipelineUpdate update, int flows) {
        String name = (update.getSpec().validateOnly() ? "validation " : "update ") + Names.of(update);
        return switch (event) {
            case UpdateSucceeded -> name + " succeeded";
            case UpdateFailed -> name + " failed";
            case AttemptFailed -> "attempt " + update.getStatus().attempt + " of " + name + " failed";
            case FlowFailed -> (flows == 1 ? "a flow" : flows + " flows") + " of " + name + " failed";
        };
    }

    /** What a person reads under the summary. */
    List<String> paragraphs() {
        var texts = new ArrayList<String>();
        switch (event) {
            case UpdateSucceeded -> texts.add("Rows written: " + outputRows + ".");
            case UpdateFailed, AttemptFailed -> texts.add(reason + ": " + message);
            case FlowFailed -> {
                failedFlows.forEach(flow -> texts.add(flow.name() + ": " + flow.message()));
                if (omittedFlows > 0) {
                    texts.add("And " + omittedFlows + " more.");
                }
            }
        }
        if (event == Event.AttemptFailed) {
            texts.add("The next attempt is due at " + nextAttemptTime + ".");
        }
        texts.add("kubectl describe pipelineupdate " + update + " --namespace " + namespace);
        return texts.stream()
                .map(text -> TextLimits.clip(text).replaceAll("[\\p{Cntrl}&&[^\\n]]", " "))
                .toList();
    }
}
