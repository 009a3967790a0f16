package dev.millrace.runner.plan;

import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.spark.StreamShape;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a flow's checkpoint and rows depend on. Anything else in its query may change freely. This is a stored format.
 *
 * @param mode append, complete, once or replace
 * @param sources what it takes each row of once, in order
 * @param cdc what its events are keyed and ordered by, if it applies changes
 */
record Signature(
        String flow,
        String mode,
        List<String> sources,
        List<String> operators,
        @Nullable String cdc) {
    static final String COMPLETE = "complete";

    static Signature of(FlowNode flow, StreamShape shape, @Nullable String cdc) {
        String mode = flow.definition().isBatch()
                ? "replace"
                : flow.isOnce() ? "once" : shape.complete() ? COMPLETE : "append";
        return new Signature(flow.key(), mode, sources(flow), shape.operators(), cdc);
    }

    static List<String> sources(FlowNode flow) {
        boolean all = flow.isOnce() && !flow.query().streams();
        return flow.query().leaves().stream()
                .filter(input -> all || input.streaming())
                .map(Signature::source)
                .toList();
    }

    private static String source(Input input) {
        String prefix = input.readsChangeFeed() ? "the changes of " : "";
        if (input.origin() instanceof Input.Declared table) {
            return prefix + table.name();
        } else if (input.origin() instanceof Input.Stored table) {
            return prefix + table.name();
        }
        String path = input.origin() instanceof Input.FromFiles files
                ? files.read().path()
                : ((Input.DeltaFolder) input.origin()).path();
        return prefix + path.replaceFirst("/+$", "");
    }

    /** Whether this flow, starting afresh, would write rows that the other has written. */
    boolean repeats(Signature other) {
        return !mode.equals(COMPLETE)
                && (!Collections.disjoint(sources, other.sources)
                        || (mode.equals("once") && other.mode.equals(mode) && sources.equals(other.sources)));
    }

    /** How this differs from the stored one, as the end of a sentence about the flow. */
    String changeFrom(Signature stored) {
        if (!Objects.equals(cdc, stored.cdc)) {
            return "would write %s to a table that holds %s"
                    .formatted(
                            Objects.requireNonNullElse(cdc, "plain rows"),
                            Objects.requireNonNullElse(stored.cdc, "plain rows"));
        }
        if (!mode.equals(stored.mode)) {
            return "has run in the mode %s, and would run in the mode %s".formatted(stored.mode, mode);
        }
        return "keeps state for %s, and would for %s".formatted(stored.operators, operators);
    }
}
