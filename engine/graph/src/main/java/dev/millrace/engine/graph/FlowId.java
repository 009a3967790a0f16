package dev.millrace.engine.graph;

/** A flow and its table, as reports name them. */
public record FlowId(String name, String dataset) {}
