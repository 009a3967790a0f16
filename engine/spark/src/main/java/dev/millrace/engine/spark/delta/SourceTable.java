package dev.millrace.engine.spark.delta;

import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.files.TahoeLogFileIndex;
import scala.Option;

/** A Delta table that a refresh reads, at the one version that the refresh takes. */
public final class SourceTable {
    private final DeltaLog log;
    private final Snapshot snapshot;

    public SourceTable(DeltaLog log) {
        this.log = log;
        this.snapshot = log.update(false, Option.empty(), Option.empty());
    }

    public TableVersion latest() {
        return new TableVersion(snapshot);
    }

    public TableVersion at(long version) {
        return new TableVersion(log.getSnapshotAt(version, Option.empty(), Option.empty(), false));
    }

    /** The name of its folder, which for a table in a catalog is the last part of its own. */
    public String name() {
        return log.dataPath().getName();
    }

    /** False if the table was changed between the analysis of a query and the choice of this version. */
    public boolean hasColumnsOf(TahoeLogFileIndex analyzed) {
        return analyzed.metadata().id().equals(snapshot.metadata().id())
                && analyzed.metadata().schemaString().equals(snapshot.metadata().schemaString())
                && analyzed.metadata()
                        .partitionColumns()
                        .equals(snapshot.metadata().partitionColumns());
    }
}
