package dev.millrace.engine.flows.incremental.internal;

/** The query has a step through which changes cannot be followed. The message goes on from "Its query". */
public final class NotIncremental extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public NotIncremental(String what) {
        super(what);
    }
}
