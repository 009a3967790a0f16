package dev.millrace.operator.trigger;

/** Why the operator makes an update. */
enum Cause {
    Change,
    Schedule,
    Upstream,
    Resume
}
