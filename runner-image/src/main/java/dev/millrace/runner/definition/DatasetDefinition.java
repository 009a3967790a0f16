package dev.millrace.runner.definition;

import dev.millrace.report.Place;
import dev.millrace.runner.storage.TableName;

/** A table or view of the pipeline. Its rows come from the flows that target it. */
public record DatasetDefinition(TableName name, DatasetKind kind, boolean isPrivate, TableShape shape, Place place) {
    public static final String RESET_ALLOWED = "pipelines.reset.allowed";

    public boolean isPublished() {
        return !isPrivate && kind != DatasetKind.TemporaryView;
    }

    public TableName quarantineName() {
        return new TableName(name.catalog(), name.schema(), name.table() + "_quarantine");
    }
}
