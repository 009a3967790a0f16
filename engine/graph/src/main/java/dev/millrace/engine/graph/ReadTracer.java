package dev.millrace.engine.graph;

import dev.millrace.engine.model.FlowDefinition;
import dev.millrace.engine.model.QueryFunction;
import dev.millrace.engine.model.Relation;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Finds what a query in code reads, by running it. */
final class ReadTracer implements QueryFunction.Reads {
    private final FlowDefinition flow;
    private final BiFunction<Relation, Place, Optional<Input>> lookup;
    private final SparkSession spark;
    private final Function<Input, Dataset<Row>> preview;
    private final Map<List<Object>, Input> inputs = new LinkedHashMap<>();
    private final Set<Problem> refusals = new HashSet<>();
    private boolean opened;
    private boolean readsBroken;

    /** The lookup is empty for a dataset that has a mistake. */
    ReadTracer(
            FlowDefinition flow,
            BiFunction<Relation, Place, Optional<Input>> lookup,
            SparkSession spark,
            Function<Input, Dataset<Row>> preview) {
        this.flow = flow;
        this.lookup = lookup;
        this.spark = spark;
        this.preview = preview;
    }

    /** Empty if it reads a dataset that has a mistake. */
    Optional<Query> of(QueryFunction function) {
        boolean complete = true;
        try {
            function.trace(spark, this);
        } catch (ProblemException e) {
            // A preview may lack what the flow will have. Any real mistake comes up again when the flow is planned.
            if (!readsBroken && (!opened || refusals.contains(e.problem()))) {
                throw e;
            }
            complete = false;
        }
        Query.Body body = new Query.Computed(
                function, (relation, place) -> lookup.apply(relation, place).orElseThrow(ReadTracer::broken), complete);
        return readsBroken
                ? Optional.empty()
                : Optional.of(
                        new Query(Snippet.at("", flow.place()), flow.scope(), body, List.copyOf(inputs.values())));
    }

    @Override
    public void note(Relation relation, Place place) {
        find(relation, place);
    }

    @Override
    public Dataset<Row> open(Relation relation, Place place) {
        Input input = find(relation, place);
        opened = true;
        return Queries.named(input.alias(), preview.apply(input));
    }

    private Input find(Relation relation, Place place) {
        try {
            Optional<Input> found = lookup.apply(relation, place);
            readsBroken |= found.isEmpty();
            Input input = found.orElseThrow(ReadTracer::broken);
            inputs.putIfAbsent(List.of(input.source(), input.streaming()), input);
            return input;
        } catch (ProblemException e) {
            refusals.add(e.problem().orAt(place));
            throw e;
        }
    }

    private static ProblemException broken() {
        return new ProblemException(
                Reason.InvalidDefinition, "It reads a dataset that has a mistake.", "Correct that one.");
    }
}
