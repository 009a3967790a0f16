package dev.millrace.runner.plan;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.definition.DatasetDefinition;
import dev.millrace.runner.definition.FlowDefinition;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.graph.Query;
import dev.millrace.runner.incremental.ViewRules;
import dev.millrace.runner.protection.HiddenRows;
import dev.millrace.runner.protection.MaskedCopies;
import dev.millrace.runner.quality.Counts;
import dev.millrace.runner.quality.Judge;
import dev.millrace.runner.spark.SparkErrors;
import dev.millrace.runner.spark.dialect.Parsers;
import dev.millrace.runner.spark.plan.Queries;
import dev.millrace.runner.spark.plan.Relations;
import dev.millrace.runner.spark.plan.SecretLiterals;
import dev.millrace.runner.spark.plan.SecretNames;
import dev.millrace.runner.spark.policy.Enforcement;
import dev.millrace.runner.spark.query.ColumnSources;
import dev.millrace.runner.spark.query.RuleMarks;
import dev.millrace.runner.spark.stream.StreamOrder;
import dev.millrace.runner.storage.TableName;
import dev.millrace.runner.table.Alignment;
import dev.millrace.runner.table.Schemas;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Puts real rows in the place of a query's inputs. Views are written out inside it, each with its rules. */
final class Binding implements ViewRules {
    private final SparkSession spark;
    private final Function<Input, Dataset<Row>> leaves;
    private final boolean rehearsal;
    private final Map<TableName, List<Judge>> judges = new HashMap<>();
    private final Map<String, Input.View> views = new HashMap<>();
    private final HiddenRows hidden = new HiddenRows();
    private boolean streams;

    /**
     * Starts with no rules counted.
     *
     * @param leaves opens a table or files
     * @param rehearsal whether the pipeline's own tables are stand-ins
     */
    Binding(SparkSession spark, Function<Input, Dataset<Row>> leaves, boolean rehearsal) {
        this.rehearsal = rehearsal;
        this.spark = spark;
        this.leaves = leaves;
    }

    Dataset<Row> rows(FlowNode flow) {
        streams = flow.query().streams();
        if (flow.definition().mode() == FlowDefinition.Mode.VIEW_QUARANTINE) {
            Input.View view = (Input.View) flow.query().inputs().get(0).origin();
            return view(view, rows -> judge(view, rows, Judge::quarantined));
        }
        return flow.definition().cdc() == null
                ? Alignment.named(rows(TableTypes.toReader(flow.query(), flow.target())), flow.target())
                : rows(flow.query());
    }

    /** The rows that the view's rules keep. */
    Dataset<Row> view(Input.View view) {
        String name = view.definition().name().toString();
        views.put(name, view);
        return view(
                view,
                rows -> view.rules().isEmpty() || rows.isStreaming()
                        ? judged(name, rows)
                        : RuleMarks.around(name, rows, marked -> judged(name, marked)));
    }

    @Override
    public Dataset<Row> judged(String view, Dataset<Row> rows) {
        return judge(Objects.requireNonNull(views.get(view)), rows, Judge::kept);
    }

    @Override
    public Dataset<Row> kept(String view, Dataset<Row> rows) {
        return Judge.passing(Objects.requireNonNull(views.get(view)).rules(), rows);
    }

    private Dataset<Row> judge(Input.View view, Dataset<Row> rows, BiFunction<Judge, Dataset<Row>, Dataset<Row>> part) {
        Judge judge = new Judge(view.rules());
        judges.computeIfAbsent(view.definition().name(), name -> new ArrayList<>())
                .add(judge);
        return part.apply(judge, judge.judge(rows));
    }

    private Dataset<Row> view(Input.View view, UnaryOperator<Dataset<Row>> rules) {
        DatasetDefinition definition = view.definition();
        try {
            Dataset<Row> rows = Alignment.named(rows(TableTypes.toReader(view.query(), definition)), definition);
            Dataset<Row> typed = definition.shape().isTyped()
                    ? Alignment.to(rows, definition, Schemas.fresh(definition, List.of()))
                    : rows;
            return rules.apply(typed);
        } catch (ProblemException e) {
            throw new ProblemException(e.problem().orAt(definition.place()), e.detail(), e.getCause());
        }
    }

    @Override
    public BiConsumer<String, Dataset<Row>> hiddenAmongChanges() {
        return hidden.amongChanges();
    }

    /** What the views' rules saw since the last call, and what row filters hid. */
    Counts takeCounts() {
        Counts counts = takeJudged().plus(Counts.FILTERED, hidden.take(streams));
        // To count what a view's filter hides, its rows were judged again.
        Counts unused = takeJudged();
        return counts;
    }

    /** A view that the query reads twice is counted once. */
    private Counts takeJudged() {
        return judges.values().stream()
                .map(uses -> uses.stream().map(Judge::take).reduce(Counts.NONE, Counts::max))
                .reduce(Counts.NONE, Counts::plus);
    }

    private Dataset<Row> rows(Query query) {
        return SecretNames.checked(analysed(query), query.text().place());
    }

    private Dataset<Row> analysed(Query query) {
        if (query.body() instanceof Query.Given given) {
            return Queries.in(spark, given.rows());
        } else if (query.body() instanceof Query.Computed code) {
            return new CodeInputs(query, code, this::open, rehearsal).rows(spark);
        }
        SecretLiterals secrets = new SecretLiterals(query.text(), query.scope());
        LogicalPlan parsed = secrets.isEmpty()
                ? ((Query.Parsed) query.body()).plan()
                : secrets.parse(settings -> Queries.inScope(Parsers.query(query.text(), settings), query.scope()));
        List<LogicalPlan> plans = query.inputs().stream()
                .map(input -> Queries.aliased(input.alias(), open(input)))
                .toList();
        return Queries.analyze(spark, Relations.replace(parsed, query.text(), plans), query.text());
    }

    /** The mark lets lineage and masks follow its columns. */
    Dataset<Row> open(Input input) {
        Dataset<Row> rows = unmarked(input);
        return ColumnSources.mark(rehearsal ? rows : hidden.watch(input.dataset(), rows), input.dataset());
    }

    private Dataset<Row> unmarked(Input input) {
        if (input.origin() instanceof Input.View view) {
            Dataset<Row> rows = view(view);
            return new Enforcement(
                            spark,
                            MaskedCopies.covering(view, rows),
                            input.dataset(),
                            name -> leaves.apply(Input.ofPolicy(name, input.place())))
                    .apply(rows);
        }
        try {
            Dataset<Row> rows = leaves.apply(input);
            return input.streaming() ? StreamOrder.mark(rows, input.source()) : rows;
        } catch (Exception e) {
            if (e instanceof ProblemException || e instanceof AnalysisException) {
                throw SparkErrors.placed(e, input.place(), Reason.InvalidQuery);
            }
            throw e;
        }
    }
}
