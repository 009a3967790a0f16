package dev.millrace.engine.model;

import dev.millrace.report.Place;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A function in SQL, for row filters and masks. */
public record FunctionDefinition(
        TableName name,
        List<Parameter> parameters,
        @Nullable Snippet returns,
        Snippet body,
        Scope scope,
        Place place) {
    public record Parameter(String name, Snippet type) {}
}
