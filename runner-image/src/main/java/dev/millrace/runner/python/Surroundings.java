package dev.millrace.runner.python;

import dev.millrace.report.Problem;
import dev.millrace.runner.catalog.Catalogs;
import dev.millrace.runner.definition.Scope;
import dev.millrace.runner.graph.PathMappings;
import dev.millrace.runner.plan.FlowSessions;
import dev.millrace.runner.plan.Planner;
import dev.millrace.runner.source.Scratch;
import dev.millrace.runner.spark.catalog.WriteGuard;
import dev.millrace.runner.table.Writer;
import dev.millrace.runner.upkeep.Ownership;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * What an update lends to its Python code.
 *
 * @param printed takes each line that the code writes
 * @param fail ends the update, for a process that has died or hangs
 */
public record Surroundings(
        Writer writer,
        Planner planner,
        FlowSessions sessions,
        PathMappings paths,
        Scratch scratch,
        Consumer<String> printed,
        Consumer<Problem> fail,
        BooleanSupplier stopping) {
    Catalogs catalogs() {
        return writer.catalogs();
    }

    Ownership ownership(Scope scope) {
        return new Ownership(catalogs(), scope.catalog(), scope.schema());
    }

    WriteGuard guard(Scope scope) {
        return new WriteGuard(catalogs().main(), ownership(scope)::requireUnowned);
    }
}
