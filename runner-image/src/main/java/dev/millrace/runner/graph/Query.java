package dev.millrace.runner.graph;

import dev.millrace.runner.definition.Scope;
import dev.millrace.runner.definition.Snippet;
import dev.millrace.runner.spark.Queries;
import dev.millrace.runner.spark.Relations;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A parsed query and what it reads.
 *
 * @param inputs in the order in which {@link Relations} finds them
 */
public record Query(Snippet text, Scope scope, LogicalPlan plan, List<Input> inputs) {
    /** The tables and files that it reads, directly or through views. */
    public List<Input> leaves() {
        return inputs.stream()
                .flatMap(input ->
                        input.origin() instanceof Input.View view ? view.query().leaves().stream() : Stream.of(input))
                .toList();
    }

    /** The views that it reads, directly or through others, once for each use. */
    public List<Input.View> views() {
        return inputs.stream()
                .flatMap(input -> input.origin() instanceof Input.View view
                        ? Stream.concat(view.query().views().stream(), Stream.of(view))
                        : Stream.empty())
                .toList();
    }

    public boolean streams() {
        return leaves().stream().anyMatch(Input::streaming);
    }

    Query asStream() {
        return new Query(text, scope, plan, inputs.stream().map(Input::asStream).toList());
    }

    public boolean dependsOnTime() {
        return Queries.readsClock(text)
                || views().stream()
                        .anyMatch(view -> Queries.readsClock(view.query().text()));
    }
}
