package dev.millrace.api;

/** Why the operator ended an update early. */
public enum StopCause {
    Canceled("The update was canceled."),
    Suspended("The Pipeline was suspended."),
    TimedOut("The update took longer than the Pipeline's timeout."),
    Superseded("A newer update takes its place."),
    Interrupted("A refresh interrupts the continuous update, which resumes afterwards."),
    PipelineDeleted("The Pipeline was deleted.");

    private final String explanation;

    StopCause(String explanation) {
        this.explanation = explanation;
    }

    public String explanation() {
        return explanation;
    }
}
