package dev.millrace.engine.model;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Code that is told of an update's events.
 *
 * @param allowedFailures how many calls in a row may fail before it is switched off; null for any number
 * @param function takes an event as JSON
 */
public record EventHook(String name, @Nullable Integer allowedFailures, Consumer<String> function) {}
