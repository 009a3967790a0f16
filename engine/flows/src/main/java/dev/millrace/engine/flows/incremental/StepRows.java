package dev.millrace.engine.flows.incremental;

import dev.millrace.engine.flows.incremental.internal.Step;
import dev.millrace.engine.flows.incremental.internal.StepExpression;
import dev.millrace.engine.spark.delta.SourceTable;
import dev.millrace.engine.spark.plan.Multisets;
import java.util.IdentityHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** All rows of each step of a query, at one moment. */
final class StepRows implements Step.Visitor<Dataset<Row>> {
    private final Function<SourceTable, Dataset<Row>> tables;
    private final BiFunction<Step.Grouping, StepRows, Dataset<Row>> groups;
    private final BiFunction<String, Dataset<Row>, Dataset<Row>> rules;
    private final IdentityHashMap<Step, Dataset<Row>> made = new IdentityHashMap<>();

    /** A grouping is not computed here. Its groups are read from where they are kept. */
    StepRows(
            Function<SourceTable, Dataset<Row>> tables,
            BiFunction<Step.Grouping, StepRows, Dataset<Row>> groups,
            BiFunction<String, Dataset<Row>, Dataset<Row>> rules) {
        this.tables = tables;
        this.groups = groups;
        this.rules = rules;
    }

    Dataset<Row> of(Step step) {
        Dataset<Row> rows = made.get(step);
        if (rows == null) {
            rows = step.accept(this);
            made.put(step, rows);
        }
        return rows;
    }

    @Override
    public Dataset<Row> source(Step.Source source) {
        return source.pick().apply(tables.apply(source.table()));
    }

    @Override
    public Dataset<Row> constant(Step.Constant constant) {
        return constant.rows();
    }

    @Override
    public Dataset<Row> rowWise(Step.RowWise each) {
        return each.work().apply(of(each.input()));
    }

    @Override
    public Dataset<Row> union(Step.Union union) {
        return union.inputs().stream()
                .map(this::of)
                .reduce(Dataset::unionByName)
                .orElseThrow();
    }

    @Override
    public Dataset<Row> join(Step.Join join) {
        return join(join, of(join.left()), of(join.right()));
    }

    @Override
    public Dataset<Row> fullJoin(Step.FullJoin join) {
        return join(of(join.left()), of(join.right()), join.condition(), "full");
    }

    @Override
    public Dataset<Row> window(Step.Window window) {
        return window.work().apply(of(window.input()));
    }

    @Override
    public Dataset<Row> grouping(Step.Grouping grouping) {
        return groups.apply(grouping, this);
    }

    @Override
    public Dataset<Row> expectations(Step.Expectations view) {
        return underOwnNames(view, of(view.input()), rules);
    }

    static Dataset<Row> join(Step.Join join, Dataset<Row> left, Dataset<Row> right) {
        return join(left, right, join.condition(), join.kind().name());
    }

    static Dataset<Row> join(Dataset<Row> left, Dataset<Row> right, StepExpression condition, String how) {
        return left.join(right, condition.on(left, right), how);
    }

    /** A sign, which is the last column, keeps its name. */
    static Dataset<Row> underOwnNames(
            Step.Expectations view, Dataset<Row> rows, BiFunction<String, Dataset<Row>, Dataset<Row>> rules) {
        String[] names = Stream.concat(view.names().stream(), Stream.of(Multisets.SIGN))
                .limit(rows.columns().length)
                .toArray(String[]::new);
        return rules.apply(view.view(), rows.toDF(names)).toDF(rows.columns());
    }
}
