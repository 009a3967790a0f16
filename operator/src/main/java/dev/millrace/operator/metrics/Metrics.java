package dev.millrace.operator.metrics;

import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.operator.update.Updates;
import dev.millrace.report.Report;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The operator's Prometheus metrics. A Pipeline's series exist, from zero, exactly as long as the Pipeline does. */
public final class Metrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Map<ResourceID, PipelineMeters> pipelines = new ConcurrentHashMap<>();

    public Metrics() {
        new JvmMemoryMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
    }

    public String scrape() {
        return registry.scrape();
    }

    /** Starts the series of the flows that earlier updates had, so that the first rows after a restart show as growth. */
    public void register(Pipeline pipeline, List<PipelineUpdate> updates) {
        if (!pipelines.containsKey(ResourceID.fromResource(pipeline))) {
            var meters = of(pipeline);
            updates.stream()
                    .filter(update -> !Updates.validates(update)
                            && !update.getStatus().flows.isEmpty())
                    .reduce((earlier, later) -> later)
                    .ifPresent(latest -> meters.declare(latest.getStatus().flows));
        }
    }

    public void showState(Pipeline pipeline, List<PipelineUpdate> open) {
        of(pipeline).showState(pipeline.getStatus(), open);
    }

    public void countRows(Pipeline pipeline, PipelineUpdate update, Report report) {
        if (!Updates.validates(update)) {
            of(pipeline).countRows(update, report);
        }
    }

    public void countRetry(Pipeline pipeline) {
        of(pipeline).countRetry();
    }

    public void countEnd(Pipeline pipeline, PipelineUpdate update) {
        if (!Updates.validates(update)) {
            of(pipeline).countEnd(update.getStatus());
        }
    }

    public void forget(ResourceID pipeline) {
        Optional.ofNullable(pipelines.remove(pipeline)).ifPresent(PipelineMeters::remove);
    }

    private PipelineMeters of(Pipeline pipeline) {
        return pipelines.computeIfAbsent(
                ResourceID.fromResource(pipeline), id -> new PipelineMeters(registry, pipeline));
    }
}
