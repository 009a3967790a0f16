package dev.millrace.engine.planning.internal;

import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.SparkErrors;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.UnsupportedOperationChecker;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Deduplicate;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.OutputMode;

/**
 * How a streaming query runs.
 *
 * @param complete whether each batch is the whole result, as for an aggregate without a watermark
 * @param operators what keeps state in the checkpoint, in words that are stored and so must not change
 */
public record StreamShape(boolean complete, List<String> operators) {
    public static final StreamShape STATELESS = new StreamShape(false, List.of());

    static final String DISTINCT = "distinct ";

    /** For a query that gives the rows which each batch has changed. */
    public static StreamShape ofUpdates(Dataset<Row> stream, Snippet sql) {
        LogicalPlan plan = stream.queryExecution().analyzed();
        unsupported(plan, OutputMode.Update()).ifPresent(unsupported -> {
            throw refusal(unsupported, sql);
        });
        return new StreamShape(false, operators(plan));
    }

    public static StreamShape of(Dataset<Row> stream, Snippet sql) {
        LogicalPlan plan = stream.queryExecution().analyzed();
        Optional<Exception> unsupported = unsupported(plan, OutputMode.Append());
        if (unsupported.isPresent() && unsupported(plan, OutputMode.Complete()).isPresent()) {
            throw refusal(unsupported.get(), sql);
        }
        return new StreamShape(unsupported.isPresent(), operators(plan));
    }

    /** This shape, with one more thing that the checkpoint depends on. */
    public StreamShape with(String operator) {
        return new StreamShape(
                complete, Stream.concat(operators.stream(), Stream.of(operator)).toList());
    }

    private static ProblemException refusal(Exception unsupported, Snippet sql) {
        Problem problem =
                SparkErrors.placed(unsupported, sql, Reason.InvalidQuery).problem();
        return new ProblemException(new Problem(
                Reason.InvalidQuery,
                "This query cannot run as a stream: " + problem.message(),
                "Change the query, or declare a materialized view and read without STREAM.",
                problem.place()));
    }

    private static List<String> operators(LogicalPlan plan) {
        List<String> operators = new ArrayList<>();
        describe(plan, operators);
        return operators;
    }

    private static Optional<Exception> unsupported(LogicalPlan plan, OutputMode mode) {
        try {
            UnsupportedOperationChecker.checkForStreaming(plan, mode);
            return Optional.empty();
        } catch (Exception e) {
            return Optional.of(e);
        }
    }

    private static void describe(LogicalPlan node, List<String> operators) {
        if (!node.isStreaming()) {
            return;
        }
        if (node instanceof Aggregate aggregate) {
            List<String> functions = new ArrayList<>();
            Scala.list(aggregate.aggregateExpressions()).forEach(item -> aggregates((Expression) item, functions));
            operators.add(functions + " by " + columns(Scala.list(aggregate.groupingExpressions())));
        } else if (node instanceof Deduplicate unique) {
            operators.add(DISTINCT + columns(Scala.list(unique.keys())));
        } else if (node instanceof Distinct) {
            operators.add(DISTINCT + columns(Scala.list(node.output())));
        } else if (node instanceof Join join
                && join.left().isStreaming()
                && join.right().isStreaming()) {
            operators.add(join.joinType().sql() + " join on "
                    + columns(Scala.optional(join.condition()).stream().toList()));
        } else if (node instanceof GlobalLimit) {
            operators.add("limit");
        }
        Scala.list(node.children()).forEach(child -> describe(child, operators));
    }

    private static void aggregates(Expression part, List<String> found) {
        if (part instanceof AggregateFunction) {
            found.add(part.prettyName() + columns(Scala.list(part.children())));
        } else {
            Scala.list(part.children()).forEach(child -> aggregates(child, found));
        }
    }

    /** The columns that these expressions use, and the types that they give. */
    private static String columns(List<? extends Expression> expressions) {
        return expressions.stream()
                .map(expression -> Stream.concat(
                                Scala.list(expression.references().toSeq()).stream()
                                        .map(Attribute::name)
                                        .map(name -> name.toLowerCase(Locale.ROOT))
                                        .sorted(),
                                Stream.of(expression.dataType().catalogString()))
                        .collect(Collectors.joining(" ")))
                .collect(Collectors.joining(", ", "(", ")"));
    }
}
