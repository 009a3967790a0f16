package dev.millrace.runner.graph;

import dev.millrace.api.ExpectationSpec.Action;
import dev.millrace.report.Place;
import dev.millrace.runner.definition.Snippet;
import dev.millrace.runner.storage.TableName;

/**
 * An expectation on one dataset.
 *
 * @param skippable whether it passes over rows that lack one of its columns
 */
public record Rule(TableName dataset, String name, Snippet condition, Action action, boolean skippable, Place place) {}
