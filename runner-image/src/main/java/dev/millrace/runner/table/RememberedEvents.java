package dev.millrace.runner.table;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.cdc.ChangeFeed;
import dev.millrace.runner.cdc.Changes;
import dev.millrace.runner.cdc.Erasure;
import dev.millrace.runner.cdc.Recall;
import dev.millrace.runner.cdc.Ties;
import dev.millrace.runner.definition.CdcDefinition;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.quality.Counts;
import dev.millrace.runner.spark.delta.DeltaCommit;
import dev.millrace.runner.spark.delta.TableVersion;
import dev.millrace.runner.sql.Edit;
import dev.millrace.runner.storage.Incompatible;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** The commits to what AUTO CDC keeps beside a table. What goes into them is worked out in the package cdc. */
record RememberedEvents(SparkSession spark, TableNode node, Writer writer, Ledger ledger) {
    /** Applies the rows in the table's commit, and stages what is to be remembered of them. */
    Counts apply(CdcDefinition flow, Dataset<Row> rows, StructType schema, DeltaCommit commit) {
        Companion state = state();
        Optional<TableVersion> stored = state.table().current(spark);
        if (state.isNeededBy(commit.base().orElseThrow()) && stored.isEmpty()) {
            throw new ProblemException(
                    Reason.CheckpointDamaged,
                    "The change events that %s remembers, at %s, are missing."
                            .formatted(node.name(), state.table().folder()),
                    "Restore them from a backup, or " + Incompatible.refresh(node.name()));
        }
        Dataset<Row> events = new ChangeFeed(flow, rows)
                .events(schema, (given, columns) -> Alignment.to(given, node.definition(), columns));
        state.prepare(spark, events.schema(), !ledger.isBlank());
        DeltaCommit own = begin(commit);
        Dataset<Row> incoming = state.align(events, own);
        Dataset<Row> fresh = ties().existing()
                .filter(ties -> flow.ignoreNulls() != null && !flow.keepsHistory())
                .map(ties ->
                        Ties.withoutLosers(flow, incoming, ties.begin(spark).rows()))
                .orElse(incoming);
        Counts counts = new Changes(node, commit, own, losers -> ties().keep(losers, commit)).apply(flow, fresh);
        state.stage(own, commit);
        return counts;
    }

    /** Before the statement, while the table still tells which keys it means. A retry finds the keys of the ties again. */
    void erase(Edit edit) {
        OwnedTable events = state().table();
        if (events.current(spark).isEmpty()) {
            return;
        }
        DeltaCommit table = new DeltaCommit(spark, writer.locate(node.definition()));
        DeltaCommit own = begin(table);
        Optional<OwnedTable> ties = ties().existing();
        Optional<DeltaCommit> ofTies = ties.map(losers -> losers.begin(spark));
        new Erasure(node, edit, table.rows()).rewrite(own, ofTies);
        events.commit(own, Map.of());
        ofTies.ifPresent(commit -> ties.orElseThrow().commit(commit, Map.of()));
    }

    private DeltaCommit begin(DeltaCommit table) {
        OwnedTable events = state().table();
        DeltaCommit own = events.begin(spark);
        if (!Recall.isDue(node, own.base().orElseThrow())) {
            return own;
        }
        Recall.run(node, table, own, table.base().orElseThrow().marks().containsKey(Edits.MARK));
        events.commit(own, Map.of());
        return events.begin(spark);
    }

    private Companion state() {
        return Companion.events(node.definition(), writer, ledger.generation());
    }

    private TiesTable ties() {
        return new TiesTable(spark, node.definition(), writer, ledger.generation());
    }
}
