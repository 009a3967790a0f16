package dev.millrace.report;

/** Where an update stands. */
public enum UpdateState {
    Queued,
    WaitingForResources,
    Initializing,
    Running,
    Stopping,
    Completed,
    Failed,
    Canceled;

    public boolean isFinal() {
        return this == Completed || this == Failed || this == Canceled;
    }
}
