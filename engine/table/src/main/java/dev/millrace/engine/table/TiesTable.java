package dev.millrace.engine.table;

import dev.millrace.engine.model.CdcDefinition;
import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.model.TableProperties;
import dev.millrace.engine.spark.delta.DeltaCommit;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.table.cdc.TiedEvents;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The table of the change events that have lost a tie. It is made with the first, and commits in step with the main table. */
record TiesTable(SparkSession spark, DatasetDefinition main, UpdateStorage storage, String generation) {
    /** Empty until there has been a tie. */
    Optional<OwnedTable> existing() {
        return stored().filter(this::holdsTies).map(table -> companion(main).table());
    }

    /** Returns how many of them it did not have. */
    long keep(Dataset<Row> losers, DeltaCommit commit) {
        if (losers.isEmpty()) {
            return 0;
        } else if (stored().filter(table -> !holdsTies(table)).isPresent()) {
            throw new ProblemException(
                    Reason.TableOwnedElsewhere,
                    "Two change events of %s have one key and sequence, and the loser belongs in %s, which is another table."
                            .formatted(main.name(), CdcDefinition.tiesOf(main.name())),
                    "Drop or rename that table, or add a field to the sequence that tells the events apart.");
        }
        // The stored policy also hides the masked columns that have left the definition.
        CompanionTable ties = companion(
                main.with(commit.base().orElseThrow().policy(main.name().toString())));
        ties.prepare(spark, losers.schema(), true);
        DeltaCommit own = ties.table().begin(spark);
        long count = own.write(TiedEvents.notAmong(ties.align(losers, own), own.rows()));
        ties.stage(own, commit);
        return count;
    }

    /** Empties it if it is of an earlier generation. */
    void follow() {
        stored().filter(this::holdsTies).ifPresent(old -> companion(main).prepare(spark, old.schema(), true));
    }

    private Optional<TableVersion> stored() {
        Path folder = companion(main).table().folder();
        return storage.catalogs().main().holdsTable(folder) ? TableVersion.at(spark, folder) : Optional.empty();
    }

    private boolean holdsTies(TableVersion table) {
        return table.property(TableProperties.PIPELINE).equals(storage.folder().id())
                && Queries.field(table.schema(), TiedEvents.SEQUENCE).isPresent();
    }

    private CompanionTable companion(DatasetDefinition of) {
        return CompanionTable.ties(of, storage, generation);
    }
}
