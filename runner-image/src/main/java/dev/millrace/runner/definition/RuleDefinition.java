package dev.millrace.runner.definition;

import dev.millrace.api.ExpectationSpec.Action;
import dev.millrace.report.Place;
import java.util.List;

/**
 * An expectation.
 *
 * @param datasets the names that it applies to, each in parts
 * @param globs whether * and ? in those names stand for any text
 */
public record RuleDefinition(
        String name,
        List<List<String>> datasets,
        boolean globs,
        Scope scope,
        Snippet condition,
        Action action,
        Place place) {}
