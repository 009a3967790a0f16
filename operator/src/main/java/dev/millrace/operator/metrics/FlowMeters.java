package dev.millrace.operator.metrics;

import static java.util.stream.Collectors.toSet;

import dev.millrace.report.FlowReport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/**
 * The series of one Pipeline's flows and rules. The first that appear get series of their own and keep them. The rest
 * share those named {@link #OTHER}, so that sums over the Pipeline stay right.
 */
final class FlowMeters {
    static final int MOST_FLOWS = 200;
    static final int MOST_RULES = 500;
    static final String OTHER = "_other";

    private final Set<List<String>> namedFlows = new HashSet<>();
    private final Set<List<String>> namedRules = new HashSet<>();
    private final Map<Series, Double> counters = new HashMap<>();
    private final Map<Series, Double> records = new HashMap<>();
    private Map<Series, Double> levels = Map.of();

    /** Removes the series of all flows and rules but these. */
    void keepOnly(Set<Series> present) {
        var subjects = present.stream().map(Series::subject).collect(toSet());
        namedFlows.retainAll(subjects);
        namedRules.retainAll(subjects);
        declare(present);
        var shown = present.stream().map(series -> fold(series).subject()).collect(toSet());
        counters.keySet().removeIf(series -> !shown.contains(series.subject()));
        records.keySet().removeIf(series -> !shown.contains(series.subject()));
    }

    /** Starts these counters at zero, unless they exist. */
    void declare(Set<Series> present) {
        for (var series : present) {
            var named = namesLike(series);
            if (named.size() < (series.isOfRule() ? MOST_RULES : MOST_FLOWS)) {
                named.add(List.copyOf(series.subject()));
            }
            counters.putIfAbsent(fold(series), 0.0);
        }
    }

    void increment(Series series, long by) {
        counters.merge(fold(series), (double) by, Double::sum);
    }

    void show(List<FlowReport> flows) {
        levels = folded(flows, FlowSamples::levels, Double::sum);
        records.putAll(folded(flows, FlowSamples::records, Math::max));
    }

    /** Takes from an earlier update what later ones do not tell, as when a flow has had nothing to write since. */
    void restore(List<FlowReport> flows) {
        flows.forEach(flow -> FlowSamples.records(flow).forEach((series, value) -> {
            if (namedFlows.contains(series.subject())) {
                records.putIfAbsent(series, value);
            }
        }));
    }

    void forEach(BiConsumer<Series, Double> sample) {
        List.of(counters, records, levels).forEach(values -> values.forEach(sample));
    }

    private Map<Series, Double> folded(
            List<FlowReport> flows, Function<FlowReport, Map<Series, Double>> gauges, BinaryOperator<Double> join) {
        var folded = new HashMap<Series, Double>();
        flows.forEach(flow -> gauges.apply(flow).forEach((series, value) -> folded.merge(fold(series), value, join)));
        return folded;
    }

    private Series fold(Series series) {
        if (namesLike(series).contains(series.subject())) {
            return series;
        }
        var values = new ArrayList<>(series.values());
        Collections.fill(values.subList(0, series.subject().size()), OTHER);
        return new Series(series.metric(), values);
    }

    private Set<List<String>> namesLike(Series series) {
        return series.isOfRule() ? namedRules : namedFlows;
    }
}
