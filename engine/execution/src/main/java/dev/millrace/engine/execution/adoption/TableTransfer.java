package dev.millrace.engine.execution.adoption;

import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.maintenance.Inventory;
import dev.millrace.engine.model.CdcDefinition;
import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.model.TableProperties;
import dev.millrace.engine.planning.Analysis;
import dev.millrace.engine.planning.FlowFolders;
import dev.millrace.engine.planning.TableReads;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.storage.FolderCopy;
import dev.millrace.engine.storage.Lease;
import dev.millrace.engine.storage.PipelineFolder;
import dev.millrace.engine.storage.StoredTable;
import dev.millrace.engine.table.AdoptionCommits;
import dev.millrace.engine.table.Ledger;
import dev.millrace.engine.table.PendingChanges;
import dev.millrace.engine.table.UpdateStorage;
import dev.millrace.report.Place;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** Moves a table here from another pipeline of the same storage. Its checkpoints come along, so its flows go on exactly. */
record TableTransfer(DatasetDefinition dataset, PipelineFolder from, UpdateStorage storage, Place place)
        implements Adoption {
    @Override
    public List<TableName> tables() {
        return List.of(dataset.name(), dataset.quarantineName());
    }

    @Override
    public void check(SparkSession spark, TableReads reads, TableNode table, Analysis analysis) {
        TableVersion stored = TableVersion.at(spark, storage.locate(dataset)).orElseThrow();
        if (!storage.files().exists(from.inventory())) {
            throw Adoption.refusal(
                    dataset,
                    "belongs to a pipeline that keeps its checkpoints in another storage",
                    "Move that whole pipeline with millrace clone.");
        } else if (!stored.property(TableProperties.TYPE)
                .equals(table.definition().kind().name())) {
            throw Adoption.refusal(dataset, "is stored as another kind of table", "Declare it as its owner does.");
        }
        Adoption.checkFit(table, stored, analysis);
        if (table.isStreamingTable()) {
            Ledger ledger = Ledger.of(stored);
            try {
                new FlowFolders(old(storage.fence()), ledger.generation()).requireContinuedBy(table, ledger);
            } catch (ProblemException e) {
                throw new ProblemException(
                        Reason.AdoptionRefused,
                        e.problem().message(),
                        "Declare its flows as its owner does, and change them after the move.");
            }
        }
    }

    @Override
    public String run(SparkSession spark, TableReads reads, TableNode table, Analysis analysis) {
        // An owner that has given the table up may go on with its others. Any other must be idle.
        if (Inventory.listsAsRemoved(storage.catalogs().main(), from.id(), dataset.name())) {
            move(spark, table, storage.fence());
        } else {
            try (Lease lease = Lease.acquire(storage.catalogs().main(), from, "", lost -> {})) {
                move(spark, table, () -> {
                    lease.check();
                    storage.fence().run();
                });
            }
        }
        storage.pending().adoptions().removeAll(tables());
        return "%s is taken over from the pipeline %s.".formatted(dataset.name(), from.id());
    }

    private UpdateStorage old(Runnable fence) {
        return new UpdateStorage(storage.catalogs(), from, storage.update(), fence, new PendingChanges());
    }

    private void move(SparkSession spark, TableNode node, Runnable fence) {
        UpdateStorage old = old(fence);
        AdoptionCommits commits = new AdoptionCommits(
                spark,
                new UpdateStorage(storage.catalogs(), storage.folder(), storage.update(), fence, new PendingChanges()));
        FolderCopy folderCopy = new FolderCopy(storage.catalogs().main(), fence);
        String generation =
                TableVersion.at(spark, storage.locate(dataset)).orElseThrow().property(TableProperties.GENERATION);
        folderCopy.copy(old.checkpoints(generation), storage.checkpoints(generation));
        folderCopy.copy(old.state(generation), storage.state(generation));
        folderCopy.add(from.inbox(dataset.name()), storage.folder().inbox(dataset.name()));
        commits.transfer(commits.events(generation));
        Stream.of(dataset.quarantineName(), CdcDefinition.tiesOf(dataset.name()))
                .filter(name -> node.cdc().isPresent() || name.equals(dataset.quarantineName()))
                .map(storage.catalogs()::home)
                .filter(folder -> StoredTable.at(storage.catalogs().main(), folder)
                        .filter(table -> table.belongsTo(from.id()))
                        .isPresent())
                .forEach(commits::transfer);
        commits.transfer(storage.locate(dataset));
        storage.files().delete(old.checkpoints(generation));
        storage.files().delete(old.state(generation));
        // A row that the old endpoint has taken meanwhile stays, and its pipeline warns of it.
        storage.files()
                .list(storage.folder().inbox(dataset.name()))
                .forEach(segment -> storage.files().delete(new Path(from.inbox(dataset.name()), segment.getName())));
    }
}
