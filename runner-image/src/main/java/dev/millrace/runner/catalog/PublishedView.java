package dev.millrace.runner.catalog;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A view that a pipeline has published. This is a stored format.
 *
 * @param owner the pipeline, as namespace/name
 * @param catalog with {@code schema}, what the query's unqualified names refer to
 * @param columns the names that replace those of the query, or none
 */
public record PublishedView(
        String owner,
        String query,
        String catalog,
        String schema,
        List<String> columns,
        @Nullable String comment,
        Map<String, String> properties) {}
