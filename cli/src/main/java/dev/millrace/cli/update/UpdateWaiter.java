package dev.millrace.cli.update;

import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.cli.cluster.Cluster;
import dev.millrace.cli.terminal.Stopwatch;
import dev.millrace.cli.terminal.Terminal;
import dev.millrace.report.FlowReport;
import dev.millrace.report.FlowState;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Follows updates in a cluster, and shows each change of their status once. */
final class UpdateWaiter {
    private static final Duration OPERATOR_TIMEOUT = Duration.ofSeconds(20);

    private final Cluster cluster;
    private final Terminal terminal;
    private final Optional<Duration> limit;
    private final Stopwatch watch = new Stopwatch();
    private final Map<List<String>, String> shown = new HashMap<>();

    UpdateWaiter(Cluster cluster, Terminal terminal, Optional<Duration> limit) {
        this.cluster = cluster;
        this.terminal = terminal;
        this.limit = limit;
    }

    List<PipelineUpdate> until(List<PipelineUpdate> updates, Predicate<PipelineUpdateStatus> isSettled) {
        List<PipelineUpdate> latest = new ArrayList<>(updates);
        return cluster.poll(() -> {
            latest.replaceAll(update -> isSettled.test(update.getStatus()) ? update : look(update, updates.size() > 1));
            List<String> open = latest.stream()
                    .filter(update -> !isSettled.test(update.getStatus()))
                    .map(update -> update.getMetadata().getName() + " is still " + update.getStatus().state)
                    .toList();
            if (!open.isEmpty() && limit.filter(watch::hasPassed).isPresent()) {
                throw new ProblemException(
                        Reason.TimedOut,
                        "The wait has timed out: " + String.join(", ", open) + ".",
                        "Only the wait has ended. Follow the update with the commands status and logs, or end it with stop.");
            }
            return open.isEmpty() ? Optional.of(latest) : Optional.empty();
        });
    }

    private PipelineUpdate look(PipelineUpdate before, boolean amongOthers) {
        String name = before.getMetadata().getName();
        PipelineUpdate update = cluster.find(
                        PipelineUpdate.class, before.getMetadata().getNamespace(), name)
                .orElseThrow(() -> new ProblemException(
                        Reason.DriverLost,
                        "The update %s was deleted before its result was seen.".formatted(name),
                        "If its Pipeline still exists, the command events shows how it ended."));
        PipelineUpdateStatus status = update.getStatus();
        boolean unseen = status.observedGeneration < 0 && watch.hasPassed(OPERATOR_TIMEOUT);
        if (!status.state.isFinal()) {
            String message = unseen
                    ? "No operator has seen it. Check that one runs, and watches this namespace."
                    : status.message;
            show(
                    update,
                    "",
                    "%s is %s%s. %s"
                            .formatted(
                                    name,
                                    status.state,
                                    status.attempt > 1 ? ", in attempt " + status.attempt : "",
                                    message));
        }
        for (FlowReport flow : status.flows) {
            if (flow.state() != FlowState.Queued && flow.state() != FlowState.Excluded) {
                show(
                        update,
                        flow.dataset() + "/" + flow.name(),
                        "%s%s is %s%s."
                                .formatted(
                                        amongOthers ? name + ": " : "",
                                        flow.name(),
                                        flow.state(),
                                        flow.outputRows() == 0
                                                ? ""
                                                : ", and has written " + flow.outputRows() + " rows"));
            }
        }
        return update;
    }

    private void show(PipelineUpdate update, String flow, String line) {
        if (!line.equals(shown.put(List.of(update.getMetadata().getUid(), flow), line))) {
            terminal.err().println(watch.stamp(line.strip()));
        }
    }
}
