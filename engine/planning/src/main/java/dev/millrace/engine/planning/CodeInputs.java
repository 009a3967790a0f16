package dev.millrace.engine.planning;

import dev.millrace.engine.graph.Input;
import dev.millrace.engine.graph.Query;
import dev.millrace.engine.model.QueryFunction;
import dev.millrace.engine.model.Relation;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs a query in code, and holds it to the streams and datasets for which it has its place in the graph. */
record CodeInputs(Query query, Query.Computed code, Function<Input, Dataset<Row>> opener, boolean dryRun)
        implements QueryFunction.Reads {
    Dataset<Row> rows(SparkSession spark) {
        Dataset<Row> rows = Queries.in(spark, code.function().rows(spark, this));
        if (query.streams() && !rows.isStreaming()) {
            throw new ProblemException(new Problem(
                    Reason.InvalidQuery,
                    "The function reads a stream, and returns rows that do not come from it.",
                    "Return the stream, or read that source with spark.read.",
                    query.text().place()));
        }
        return rows;
    }

    @Override
    public Dataset<Row> open(Relation relation, Place place) {
        Input input = code.lookup().apply(relation, place);
        boolean mustBeKnown =
                input.streaming() || input.origin() instanceof Input.Declared || input.origin() instanceof Input.View;
        if (mustBeKnown
                && query.inputs().stream()
                        .noneMatch(known ->
                                known.source().equals(input.source()) && known.streaming() == input.streaming())) {
            throw new ProblemException(
                    Reason.FlowFailed,
                    "The function reads %s, which it did not when the update was planned.".formatted(input.source()),
                    "The next update plans anew. If this comes again, make the read the function's first statement.");
        }
        return Queries.named(input.alias(), opener.apply(input));
    }

    /** What code makes of an empty stand-in says nothing of what it will make of the table. */
    @Override
    public void takesRows(Dataset<Row> rows) {
        boolean readsOwn = query.leaves().stream().anyMatch(input -> input.origin() instanceof Input.Declared);
        if (dryRun && readsOwn && Queries.readsPlaceholder(rows)) {
            throw new ProblemException(
                    Reason.CheckedLater,
                    "The function looks at rows of the pipeline's own tables, so it and its readers are checked only as they run.",
                    "To have them checked before, use a join in place of collect or count.");
        }
    }
}
