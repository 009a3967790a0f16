package dev.millrace.operator.metrics;

import dev.millrace.api.PipelineUpdateStatus;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/**
 * Turns one update's totals into increments. Totals can go down: a new attempt begins with none, and a materialized view
 * has those of its latest computation. So only what passes the highest total seen is growth: 10, 4, 13 give 10, 0, 3.
 */
final class CounterIncrements {
    private final Map<Series, Long> highest = new HashMap<>();
    private int attempt;

    /**
     * A status that already has flows was written by an earlier operator, which counted what it shows. For the flows and
     * rules that were cut from it, the first totals stand in.
     */
    CounterIncrements(PipelineUpdateStatus status, Map<Series, Long> first) {
        attempt = status.attempt;
        if (!status.flows.isEmpty()) {
            highest.putAll(first);
            highest.putAll(FlowSamples.totals(status.flows));
        }
    }

    void advance(int presentAttempt, Map<Series, Long> totals, ObjLongConsumer<Series> increment) {
        if (presentAttempt != attempt) {
            // Rows are counted across attempts, but a flow's retries within one.
            highest.keySet().removeIf(series -> series.metric() == Metric.FLOW_RETRIES);
            attempt = presentAttempt;
        }
        totals.forEach((series, total) -> {
            long before = highest.getOrDefault(series, 0L);
            if (total > before) {
                highest.put(series, total);
                increment.accept(series, total - before);
            }
        });
    }
}
