package dev.millrace.operator.trigger;

/** Why the operator makes an update. */
enum TriggerCause {
    Change,
    Schedule,
    Upstream,
    Resume
}
