package dev.millrace.engine.model;

/** The kinds of dataset. The names of the two stored kinds are written into tables, and must not change. */
public enum DatasetKind {
    StreamingTable("streaming table"),
    MaterializedView("materialized view"),
    TemporaryView("temporary view"),
    PublishedView("view");

    private final String label;

    DatasetKind(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    /** A view holds no rows: its query runs inside each reader. */
    public boolean isView() {
        return this == TemporaryView || this == PublishedView;
    }
}
