package dev.millrace.engine.execution;

import dev.millrace.engine.flows.UpdateContext;
import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.model.DatasetKind;
import dev.millrace.engine.model.Findings;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.model.TableProperties;
import dev.millrace.engine.planning.RefreshLoss;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.table.Ledger;
import dev.millrace.engine.table.Target;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Stops a full refresh that would do what cannot be undone.
 *
 * @param names writes tables as a flag takes them
 */
record RefreshGuard(UpdateContext context, Findings findings, Function<Collection<TableName>, String> names) {
    /** Nothing outside the pipeline is emptied, so a sink would get every row again. */
    void checkSink(Target sink, Set<TableName> emptied) {
        if (stored(sink).filter(table -> !Ledger.of(table).isBlank()).isPresent()) {
            throw new ProblemException(
                    Reason.RowsWouldRepeat,
                    "A full refresh would send every row to the sink %s again."
                            .formatted(sink.node().name()),
                    "If that is meant, name it with the tables to refresh: --full-refresh " + names.apply(emptied)
                            + ".");
        }
    }

    void checkTable(Target target, boolean mayLoseRows) {
        TableNode table = target.node();
        stored(target).filter(stored -> stored.files() > 0).ifPresent(stored -> {
            if (mayLoseRows) {
                warnOfBackfills(table, Ledger.of(stored));
            }
            Optional<String> cause = mayLoseRows
                    ? Optional.empty()
                    : new RefreshLoss(
                                    context.sessions()
                                            .of(table.flows()
                                                    .get(0)
                                                    .definition()
                                                    .scope()),
                                    context.storage(),
                                    table,
                                    stored)
                            .find();
            if (cause.isPresent()) {
                throw new ProblemException(
                        Reason.RowsWouldBeLost,
                        "A full refresh would lose rows of %s for good: %s.".formatted(table.name(), cause.get()),
                        "Leave the table out, or restore what its source has lost. To give those rows up, add --accept-loss %s (in a PipelineUpdate, spec.acceptLoss)."
                                .formatted(names.apply(List.of(table.name()))));
            }
        });
    }

    private void warnOfBackfills(TableNode table, Ledger ledger) {
        table.flows().stream()
                .filter(flow -> ledger.hasBackfills(flow.definition().declaredKey()))
                .forEach(flow -> findings.warn(
                        Reason.RowsLeftOut,
                        flow.place(),
                        "A full refresh of %s does not repeat the backfills of %s."
                                .formatted(table.name(), flow.definition().declaredKey()),
                        "Run them again afterwards."));
    }

    /** Empty if there is no streaming table that this update has yet to empty. */
    private Optional<TableVersion> stored(Target target) {
        return target.stored(context.spark())
                .filter(stored -> stored.property(TableProperties.TYPE).equals(DatasetKind.StreamingTable.name())
                        && target.isOlderThanUpdate(context.spark()));
    }
}
