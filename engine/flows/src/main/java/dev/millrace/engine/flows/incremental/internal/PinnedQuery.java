package dev.millrace.engine.flows.incremental.internal;

import dev.millrace.connector.api.FileListing;
import dev.millrace.connector.api.SchemaChangedException;
import dev.millrace.engine.spark.Trees;
import dev.millrace.engine.spark.delta.SourceTable;
import dev.millrace.engine.spark.plan.Queries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.optimizer.InlineCTE;
import org.apache.spark.sql.catalyst.optimizer.ReplaceDeduplicateWithAggregate;
import org.apache.spark.sql.catalyst.optimizer.ReplaceDistinctWithAggregate;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExceptWithAntiJoin;
import org.apache.spark.sql.catalyst.optimizer.ReplaceIntersectWithSemiJoin;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** A batch query that reads one version of each Delta table, however often it names it and however long it runs. */
public final class PinnedQuery {
    private final Dataset<Row> rows;
    private final LogicalPlan plan;
    private final PlanFingerprint fingerprint;
    private final Map<Path, SourceTable> tables = new HashMap<>();
    private final List<SourceTable> reads = new ArrayList<>();
    private final List<Object> files = new ArrayList<>();

    /** Takes the versions that are the latest now. */
    public PinnedQuery(Dataset<Row> rows) {
        this.rows = rows;
        this.plan = simplified(rows.queryExecution().analyzed());
        this.fingerprint = new PlanFingerprint(plan);
        pin(plan);
    }

    /** The same for queries that compute the same rows from their sources. Which sources those are is not in it. */
    public String fingerprint() {
        return fingerprint.text();
    }

    /** The Delta tables, once for each time that the query names them. */
    public List<SourceTable> reads() {
        return reads;
    }

    /** The version of each file that it reads outside those tables. */
    public List<Object> files() {
        return files;
    }

    /** What lets it give other rows from the same sources, in words that go on from "Its query". */
    public Optional<String> volatility() {
        return Volatility.of(plan);
    }

    /** Whether the same sources always give these rows. */
    public static boolean isDeterministic(Dataset<Row> rows) {
        return Volatility.of(rows.queryExecution().analyzed()).isEmpty();
    }

    /** A folder in which the query has found no file. */
    public static Optional<String> emptyFolder(Dataset<Row> rows) {
        return listings(rows)
                .filter(listing -> listing.versions().isEmpty())
                .map(FileListing::folder)
                .findFirst();
    }

    public static List<String> paths(Dataset<Row> rows) {
        return listings(rows).flatMap(listing -> listing.paths().stream()).toList();
    }

    private static Stream<FileListing> listings(Dataset<Row> rows) {
        return Queries.fileIndexes(rows).stream()
                .filter(FileListing.class::isInstance)
                .map(FileListing.class::cast);
    }

    public Dataset<Row> rows() {
        return Queries.ofRows(
                rows.sparkSession(), redirected(rows.queryExecution().analyzed()));
    }

    /** Throws {@link NotIncremental} if the query has a step that is none. */
    public Step steps() {
        return StepReader.of(rows.sparkSession(), plan, this::source, fingerprint.used());
    }

    /** With WITH clauses written out, and DISTINCT and set operations as the groupings and joins that Spark makes of them. */
    private static LogicalPlan simplified(LogicalPlan analyzed) {
        LogicalPlan plan = new InlineCTE(true, false).apply(analyzed);
        plan = ReplaceDeduplicateWithAggregate.apply(plan);
        plan = ReplaceIntersectWithSemiJoin.apply(plan);
        plan = ReplaceExceptWithAntiJoin.apply(plan);
        return ColumnPruning.of(ReplaceDistinctWithAggregate.apply(plan));
    }

    private LogicalPlan pin(LogicalPlan node) {
        PlanLeaves.files(node).ifPresent(listing -> files.addAll(listing.versions()));
        source(node).ifPresent(reads::add);
        return Trees.below(node, this::pin);
    }

    private Optional<SourceTable> source(LogicalPlan node) {
        return PlanLeaves.latest(node).map(index -> {
            SourceTable table = tables.computeIfAbsent(index.path(), folder -> new SourceTable(index.deltaLog()));
            if (!table.hasColumnsOf(index)) {
                throw new SchemaChangedException(List.of("those of " + table.name()));
            }
            return table;
        });
    }

    private LogicalPlan redirected(LogicalPlan node) {
        return source(node)
                .map(table -> PlanLeaves.redirect(node, table.latest().rows(rows.sparkSession())))
                .orElseGet(() -> Trees.below(node, this::redirected));
    }
}
