package dev.millrace.engine.table.quality;

import dev.millrace.engine.graph.Rule;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;

/** Numbers of rows, by what became of them. The keys are stored in Delta commits, and must not change. */
public record Counts(Map<String, Long> values) {
    public static final Counts NONE = new Counts(Map.of());
    public static final String OUTPUT = "output";
    public static final String DROPPED = "dropped";
    public static final String QUARANTINED = "quarantined";

    public static final String UPSERTED = "upserted";
    public static final String DELETED = "deleted";
    public static final String TIED = "tied";
    public static final String RESCUED = "rescued";
    public static final String LATE = "late";
    public static final String FILTERED = "filtered";

    public Counts {
        values = new TreeMap<>(values);
        values.values().removeIf(count -> count == 0);
    }

    public static String passed(Rule rule) {
        return "passed/" + rule.dataset() + "/" + rule.name();
    }

    public static String failed(Rule rule) {
        return "failed/" + rule.dataset() + "/" + rule.name();
    }

    public long get(String key) {
        return values.getOrDefault(key, 0L);
    }

    public Counts plus(String key, long count) {
        return plus(new Counts(Map.of(key, count)));
    }

    public Counts plus(Counts other) {
        return combine(other, Long::sum);
    }

    /** The other is an earlier total. */
    public Counts minus(Counts other) {
        return combine(other, (now, before) -> now - before);
    }

    public Counts max(Counts other) {
        return combine(other, Long::max);
    }

    private Counts combine(Counts other, BiFunction<Long, Long, Long> how) {
        Map<String, Long> combined = new HashMap<>(values);
        other.values.forEach((key, count) -> combined.merge(key, count, how));
        return new Counts(combined);
    }
}
