package dev.millrace.engine.model;

/** When a materialized view is refreshed from the changes in its sources, and when it is recomputed. */
public enum RefreshPolicy {
    /** Whichever costs less. */
    AUTO,
    /** From the changes whenever that can be done. */
    INCREMENTAL,
    /** From the changes, or not at all. */
    INCREMENTAL_STRICT,
    FULL;

    /** Whether a query that can never be refreshed from changes is a mistake. */
    public boolean requiresIncremental() {
        return this == INCREMENTAL || this == INCREMENTAL_STRICT;
    }

    public String sql() {
        return "REFRESH POLICY " + name().replace('_', ' ');
    }
}
