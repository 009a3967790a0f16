package dev.millrace.operator.metrics;

import dev.millrace.api.Condition;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineStatus;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.operator.cluster.Names;
import dev.millrace.operator.update.Updates;
import dev.millrace.report.FlowReport;
import dev.millrace.report.Report;
import dev.millrace.report.UpdateState;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** One Pipeline's series. Only its own reconciliation calls this. */
final class PipelineMeters {
    private record Series(String name, String help, Tags tags) {}

    private final MeterRegistry registry;
    private final Tags pipeline;
    private final Map<Series, Counter> counters = new HashMap<>();
    private final Map<String, AtomicLong> gauges = new HashMap<>();
    private final List<Meter> meters = new ArrayList<>();

    /** For each open update, the highest count of each series that has been added to its counter. */
    private final Map<String, Map<Series, Long>> counted = new HashMap<>();

    PipelineMeters(MeterRegistry registry, Pipeline owner) {
        this.registry = registry;
        this.pipeline = Tags.of("namespace", owner.getMetadata().getNamespace(), "pipeline", Names.of(owner));
        Arrays.stream(UpdateState.values()).filter(UpdateState::isFinal).forEach(this::ended);
        retries();
    }

    void declare(List<FlowReport> flows) {
        counts(flows).keySet().forEach(this::counter);
    }

    /**
     * A report has an update's totals so far. They can go down: a new attempt begins with none, and a materialized view
     * has those of its latest computation. So a counter grows only by what passes the highest total seen.
     */
    void countRows(PipelineUpdate update, Report report) {
        var before = update.getStatus();
        // What the status already shows was counted by the operator that ran before this one.
        var highest = counted.computeIfAbsent(
                update.getMetadata().getUid(), uid -> counts(before.omittedFlows > 0 ? report.flows() : before.flows));
        counts(report.flows()).forEach((series, total) -> {
            long last = highest.getOrDefault(series, 0L);
            counter(series).increment((double) Math.max(0, total - last));
            highest.put(series, Math.max(last, total));
        });
    }

    void countRetry() {
        retries().increment();
    }

    void countEnd(PipelineUpdateStatus update) {
        ended(update.state).increment();
        if (update.state == UpdateState.Completed) {
            var took = Duration.between(Instant.parse(update.startTime), Instant.parse(update.completionTime));
            gauge(
                    "millrace.pipeline.last.duration.seconds",
                    "How long the last completed update took",
                    took.toSeconds());
        }
    }

    void showState(PipelineStatus status, List<PipelineUpdate> open) {
        counted.keySet()
                .retainAll(open.stream()
                        .map(update -> update.getMetadata().getUid())
                        .toList());
        long queued = open.stream().filter(Updates::isQueued).count();
        gauge("millrace.pipeline.ready", "1 if the Pipeline is Ready", status.holds(Condition.READY) ? 1 : 0);
        gauge("millrace.pipeline.stalled", "1 if a person must act", status.holds(Condition.STALLED) ? 1 : 0);
        gauge("millrace.updates.queued", "Updates that wait for their turn or for a retry", queued);
        gauge("millrace.updates.active", "Updates that have a driver pod", open.size() - queued);
        if (status.lastCompletionTime != null) {
            gauge(
                    "millrace.pipeline.last.completion.timestamp.seconds",
                    "When an update last completed",
                    Instant.parse(status.lastCompletionTime).getEpochSecond());
        }
    }

    void remove() {
        meters.forEach(registry::remove);
    }

    private static Map<Series, Long> counts(List<FlowReport> flows) {
        var counts = new HashMap<Series, Long>();
        for (var flow : flows) {
            Map.of("written", flow.outputRows(), "dropped", flow.droppedRows(), "quarantined", flow.quarantinedRows())
                    .forEach((outcome, rows) -> counts.put(
                            new Series(
                                    "millrace.flow.rows",
                                    "Rows by what became of them",
                                    Tags.of("flow", flow.name(), "outcome", outcome)),
                            rows));
            for (var rule : flow.expectations()) {
                Map.of("passed", rule.passed(), "failed", rule.failed())
                        .forEach((result, rows) -> counts.merge(
                                new Series(
                                        "millrace.expectation.rows",
                                        "Rows checked by a rule",
                                        Tags.of("flow", flow.name(), "expectation", rule.name(), "result", result)),
                                rows,
                                Long::sum));
            }
        }
        return counts;
    }

    private Counter ended(UpdateState state) {
        return counter(new Series(
                "millrace.updates", "Updates that have ended, other than validations", Tags.of("state", state.name())));
    }

    private Counter retries() {
        return counter(new Series(
                "millrace.update.retries", "Attempts that failed and were followed by another", Tags.empty()));
    }

    private Counter counter(Series series) {
        return counters.computeIfAbsent(series, key -> {
            var counter = Counter.builder(key.name())
                    .description(key.help())
                    .tags(pipeline.and(key.tags()))
                    .register(registry);
            meters.add(counter);
            return counter;
        });
    }

    private void gauge(String name, String help, long value) {
        gauges.computeIfAbsent(name, key -> {
                    var holder = new AtomicLong(value);
                    meters.add(Gauge.builder(name, holder, AtomicLong::doubleValue)
                            .description(help)
                            .tags(pipeline)
                            .register(registry));
                    return holder;
                })
                .set(value);
    }
}
