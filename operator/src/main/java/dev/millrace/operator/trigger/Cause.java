package dev.millrace.operator.trigger;

/** Why the operator makes an update. */
public enum Cause {
    Change,
    Schedule,
    Upstream,
    Resume
}
