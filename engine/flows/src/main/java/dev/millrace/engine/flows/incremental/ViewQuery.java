package dev.millrace.engine.flows.incremental;

import dev.millrace.engine.flows.incremental.internal.NotIncremental;
import dev.millrace.engine.flows.incremental.internal.PinnedQuery;
import dev.millrace.engine.flows.incremental.internal.Step;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.model.ColumnDefinition;
import dev.millrace.engine.model.Recompute;
import dev.millrace.engine.model.RefreshPolicy;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.model.TableShape;
import dev.millrace.engine.model.secret.SecretVersions;
import dev.millrace.engine.model.text.Digest;
import dev.millrace.engine.spark.SparkSettings;
import dev.millrace.engine.spark.delta.SourceTable;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.table.SchemaAlignment;
import dev.millrace.engine.table.Schemas;
import dev.millrace.engine.table.quality.ExpectationEvaluator;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.report.RecomputeReason;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A materialized view's query, with the rows as its table holds them, at one version of each source. */
public final class ViewQuery {
    /** Raised when the rows or the groups of a query would differ from what an earlier release stored for it. */
    private static final int FORMAT = 1;

    private final TableNode table;
    private final FlowNode flow;
    private final SparkSession spark;
    private final StructType schema;
    private final PinnedQuery query;
    private final List<PinnedQuery> conditions;
    private @Nullable Step steps;
    private @Nullable Recompute blocker;

    public ViewQuery(TableNode table, FlowNode flow, Dataset<Row> rows) {
        this.table = table;
        this.flow = flow;
        this.spark = rows.sparkSession();
        this.schema = Schemas.fresh(table.definition(), List.of(rows.schema()));
        Dataset<Row> aligned = SchemaAlignment.to(rows, table.definition(), schema);
        this.query = new PinnedQuery(aligned);
        this.conditions = table.rules().isEmpty() ? List.of() : List.of(conditions(aligned.schema()));
        read();
    }

    private PinnedQuery conditions(StructType columns) {
        Dataset<Row> rows = Queries.placeholder(spark, columns, false);
        return new PinnedQuery(rows.select(table.rules().stream()
                .map(rule -> ExpectationEvaluator.condition(rows, rule))
                .toArray(Column[]::new)));
    }

    private void read() {
        Optional<String> varies = query.volatility()
                .map(what -> "Its query " + what + ".")
                .or(() -> conditions.stream()
                        .flatMap(rules -> rules.volatility().stream())
                        .map(what -> "One of its expectations " + what + ".")
                        .findFirst());
        if (varies.isPresent()) {
            blocker = new Recompute(RecomputeReason.NotDeterministic, varies.get());
        } else if (table.definition().shape().columns().stream().anyMatch(column -> column.identity() != null)) {
            blocker = new Recompute(RecomputeReason.NotIncremental, "It has an identity column.");
        } else if (conditions.stream().anyMatch(rules -> !rules.reads().isEmpty())) {
            blocker = new Recompute(RecomputeReason.NotDeterministic, "One of its expectations reads a table.");
        } else {
            try {
                steps = query.steps();
            } catch (NotIncremental e) {
                blocker = new Recompute(RecomputeReason.NotIncremental, "Its query " + e.getMessage() + ".");
            }
        }
    }

    /** Throws if the policy asks for what this query can never do. */
    public void checkPolicy() {
        if (blocker != null && policy().requiresIncremental()) {
            throw new ProblemException(
                    Reason.NotIncremental,
                    "%s has %s, and can only be recomputed. %s"
                            .formatted(table.name(), policy().sql(), blocker.message()),
                    "Remove the policy, or move that part into a view that reads this one.");
        }
    }

    RefreshPolicy policy() {
        return table.definition().shape().refreshPolicy();
    }

    /** Why it can never be refreshed from changes. */
    Optional<Recompute> blocker() {
        return Optional.ofNullable(blocker);
    }

    /** Whether the same sources always give the same rows. */
    public boolean isDeterministic() {
        return blocker == null || blocker.reason() != RecomputeReason.NotDeterministic;
    }

    /** Only for a query with no {@link #blocker}. */
    Step steps() {
        return Objects.requireNonNull(steps);
    }

    Dataset<Row> rows() {
        return query.rows();
    }

    /** Once for each time that the query names one. */
    List<SourceTable> reads() {
        return query.reads();
    }

    /** That of rows which are computed now. */
    RefreshBasis basis() {
        TableShape shape = table.definition().shape();
        Map<String, String> constraints = new TreeMap<>(shape.properties());
        constraints.keySet().removeIf(key -> !key.startsWith("delta.constraints."));
        List<Object> definition = List.of(
                FORMAT,
                fingerprint(query),
                conditions.stream().map(this::fingerprint).toList(),
                table.rulesOf(flow).stream()
                        .map(rule -> List.of(rule.dataset().dotted(), rule.name(), rule.action()))
                        .toList(),
                schema.toString(),
                shape.columns().stream().map(ViewQuery::guarantees).toList(),
                shape.partitionBy(),
                constraints);
        Map<String, Long> sources = new TreeMap<>();
        reads().forEach(source ->
                sources.put(source.latest().id(), source.latest().version()));
        return new RefreshBasis(
                Digest.of(definition),
                Digest.of(List.of(
                        spark.version(),
                        SparkSettings.forSession(flow.definition().scope().settings()))),
                Digest.of(reads().stream().map(source -> source.latest().id()).toList()),
                Digest.of(query.files()),
                sources,
                -1,
                false,
                Map.of());
    }

    /** That of a query that is not steady is never compared, and may have a secret in a function's closure. */
    private String fingerprint(PinnedQuery part) {
        return isDeterministic() ? SecretVersions.withVersions(part.fingerprint()) : "";
    }

    private static String guarantees(ColumnDefinition column) {
        return Optional.ofNullable(column.generatedAs()).map(Snippet::text).orElse("") + column.identity();
    }
}
