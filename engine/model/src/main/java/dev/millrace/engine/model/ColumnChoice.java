package dev.millrace.engine.model;

import dev.millrace.report.Place;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;

/** Some of a query's columns: those named, or all but those. */
public record ColumnChoice(List<String> names, boolean except, Place place) {
    public static ColumnChoice all(Place place) {
        return new ColumnChoice(List.of(), true, place);
    }

    public static ColumnChoice of(List<String> only, List<String> except, Place place) {
        if (!only.isEmpty() && !except.isEmpty()) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "Columns are named both to keep and to leave out.",
                    "Give one of the lists.");
        }
        return only.isEmpty() ? new ColumnChoice(except, true, place) : new ColumnChoice(only, false, place);
    }

    public boolean isAll() {
        return except && names.isEmpty();
    }

    public boolean has(String column) {
        return names.stream().anyMatch(column::equalsIgnoreCase) != except;
    }
}
