package dev.millrace.runner.update;

import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.plan.FlowFolders;
import dev.millrace.runner.spark.plan.Queries;
import dev.millrace.runner.storage.Digest;
import dev.millrace.runner.table.Ledger;
import dev.millrace.runner.table.Overlap;
import dev.millrace.runner.table.Target;
import dev.millrace.runner.table.TargetState;
import java.util.List;
import java.util.Optional;

/** What a flow keeps from one pass to the next if its table has a ONCE flow, so that the two repeat none of each other's rows. */
record SharedSource(UpdateContext context, UpdatePlan plan, FlowNode flow) {
    /** The version of the table from before the flow's first batch, until the flow has caught up. */
    private static final String BEFORE = "before";

    private static final String QUERY = "query";

    /** The check that this pass must make of its batches, if any. */
    Optional<Overlap> begin(TargetState state) {
        if (!applies()) {
            return Optional.empty();
        }
        FlowFolders folders = folders(state.ledger());
        if (state.ledger().batch(flow.key()) >= 0) {
            return folders.noted(flow.key(), BEFORE)
                    .flatMap(version -> state.kept().map(stored -> new Overlap(table(), flow, stored.asOf(version))));
        }
        Optional<Overlap> overlap = Overlap.of(table(), flow, state);
        folders.note(flow.key(), BEFORE, overlap.map(Overlap::version));
        return overlap;
    }

    void caughtUp(Ledger ledger) {
        if (applies()) {
            folders(ledger).note(flow.key(), BEFORE, Optional.empty());
        }
    }

    /** Whether a stream has the query with which it last ran. One that a backfill's parameters have changed must not move on. */
    boolean isAsBefore() {
        return target().stored(context.spark())
                .flatMap(stored -> folders(Ledger.of(stored)).noted(flow.key(), QUERY))
                .equals(Optional.of(query()));
    }

    void noteQuery(Ledger ledger) {
        if (applies() && !flow.isOnce()) {
            folders(ledger).note(flow.key(), QUERY, Optional.of(query()));
        }
    }

    /** Code is known by its plan, without the numbers that each analysis draws anew. */
    private long query() {
        Object rows = flow.query().isSql()
                ? flow.range()
                : plan.analysis()
                        .rows(flow)
                        .map(planned -> Queries.explain(planned).replaceAll("#\\d+", ""))
                        .orElse("");
        return Digest.of(List.of(
                rows,
                table().rulesOf(flow).stream()
                        .map(rule -> rule.condition().text())
                        .toList()));
    }

    private boolean applies() {
        return table().flows().stream().anyMatch(FlowNode::isOnce);
    }

    private FlowFolders folders(Ledger ledger) {
        return new FlowFolders(context.writer(), ledger.generation());
    }

    private Target target() {
        return plan.target(flow.target().name());
    }

    private TableNode table() {
        return target().node();
    }
}
