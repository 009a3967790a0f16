package dev.millrace.runner.definition;

import dev.millrace.report.Place;
import dev.millrace.runner.spark.Parsers;
import dev.millrace.runner.storage.TableName;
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

    /** Throws if a part does not parse. */
    public Policy.Function parsed() {
        Parsers.expression(body.withText("(" + body.text() + ")"));
        return new Policy.Function(
                name.table(),
                parameters.stream()
                        .map(each -> new Policy.Parameter(
                                each.name(), Parsers.type(each.type()).sql()))
                        .toList(),
                returns == null ? null : Parsers.type(returns).sql(),
                body.text(),
                scope.catalog(),
                scope.schema());
    }
}
