package dev.millrace.engine.graph;

import dev.millrace.api.ExpectationSpec.Action;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.model.TableName;
import dev.millrace.report.Place;

/**
 * An expectation on one dataset.
 *
 * @param skippable whether it passes over rows that lack one of its columns
 */
public record Rule(TableName dataset, String name, Snippet condition, Action action, boolean skippable, Place place) {}
