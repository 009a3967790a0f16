package dev.millrace.engine.model;

import dev.millrace.report.RecomputeReason;

/** Why a view is computed whole. The message is one or two sentences about it, with no row values. */
public record Recompute(RecomputeReason reason, String message) {}
