package dev.millrace.engine.model;

import dev.millrace.report.Place;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row filter or a mask, as it is written.
 *
 * @param column the one that is masked; null for a row filter
 * @param arguments each a column or a constant, in SQL. A mask's first is its own column.
 */
public record PolicyClause(@Nullable String column, List<String> function, List<String> arguments, Place place) {
    /** A clause on a dataset, with the defaults for its function's name. */
    public record On(TableName dataset, Scope scope, PolicyClause clause) {}

    public On on(TableName dataset, Scope scope) {
        return new On(dataset, scope, this);
    }
}
