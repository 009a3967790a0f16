package dev.millrace.report;

/** Where a flow stands. Skipped means that something upstream failed, Excluded that it was not selected. */
public enum FlowState {
    Queued,
    Running,
    Idle,
    Completed,
    Failed,
    Stopped,
    Skipped,
    Excluded
}
