package dev.millrace.engine.model;

import dev.millrace.report.Place;
import org.jspecify.annotations.Nullable;

/**
 * An entry of a dataset's column list.
 *
 * @param type null if the list only names the query's columns, in order
 */
public record ColumnDefinition(
        String name,
        @Nullable Snippet type,
        boolean notNull,
        @Nullable String comment,
        @Nullable Snippet defaultValue,
        @Nullable Snippet generatedAs,
        @Nullable Identity identity,
        Place place) {

    /** A column that numbers its rows. */
    public record Identity(long start, long step, boolean allowsExplicitValues) {}
}
