package dev.millrace.engine.model;

import dev.millrace.api.ExpectationSpec.Action;
import dev.millrace.report.Place;
import java.util.List;

/**
 * An expectation.
 *
 * @param datasets the names that it applies to, each in parts
 * @param skippable whether it passes over rows that lack one of its columns
 */
public record RuleDefinition(
        String name,
        List<List<String>> datasets,
        Reach reach,
        Scope scope,
        Snippet condition,
        Action action,
        boolean skippable,
        Place place) {

    /** How the names are meant. */
    public enum Reach {
        NAMED,
        /** In a name, * and ? stand for any text. */
        GLOBS,
        /** For a rule of many pipelines: globs for tables, in any catalog and schema that they leave out. None need match. */
        ANYWHERE
    }
}
