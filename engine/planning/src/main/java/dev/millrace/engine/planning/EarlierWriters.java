package dev.millrace.engine.planning;

import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.Input;
import dev.millrace.engine.table.Ledger;
import java.util.List;

/**
 * The other flows that have written to a table from a source of this flow, where one of the two runs once. Each backfill is a flow
 * of its own, and flows that were removed count too.
 */
public final class EarlierWriters {
    private final FlowNode flow;
    private final List<FlowSignature> writers;

    public EarlierWriters(FlowNode flow, Ledger ledger, FlowFolders folders) {
        this.flow = flow;
        this.writers = folders.writers(ledger).stream()
                .filter(other -> !other.flow().equals(flow.key())
                        && (flow.isOnce() || other.mode().equals("once")))
                .filter(other -> flow.query().leaves().stream()
                        .filter(input -> flow.isOnce() || input.streaming())
                        .anyMatch(input -> other.sources().stream().anyMatch(input::overlaps)))
                .toList();
    }

    public boolean isEmpty() {
        return writers.isEmpty();
    }

    /**
     * The keys of those whose rows come from the same source. Two ONCE flows may share only a table that both join, or the folder
     * of two globs. Then a constant may be all that tells their rows apart.
     */
    public List<String> ofSameSource() {
        List<String> own = flow.query().leaves().stream().map(Input::source).toList();
        return writers.stream()
                .filter(other -> !flow.isOnce()
                        || !other.mode().equals("once")
                        || isAmong(own, other.sources())
                        || isAmong(other.sources(), own))
                .map(FlowSignature::flow)
                .toList();
    }

    private static boolean isAmong(List<String> sources, List<String> others) {
        return sources.stream()
                .allMatch(source -> others.stream()
                        .anyMatch(other -> (source + "/").startsWith(other + "/") || other.startsWith(source + "/")));
    }
}
