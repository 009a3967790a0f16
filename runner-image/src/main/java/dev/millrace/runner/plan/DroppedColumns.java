package dev.millrace.runner.plan;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.definition.Snippet;
import dev.millrace.runner.files.options.ReadOptions;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Graph;
import dev.millrace.runner.graph.Query;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.plan.FlowColumns.Field;
import dev.millrace.runner.spark.Lexer;
import dev.millrace.runner.spark.plan.Queries;
import dev.millrace.runner.spark.query.ColumnSources;
import dev.millrace.runner.storage.Incompatible;
import dev.millrace.runner.storage.TableName;
import dev.millrace.runner.table.Batch;
import dev.millrace.runner.table.TargetState;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Stops a flow that no longer writes a column of its streaming table, where NULL from now on would give wrong results: the column
 * is still read, or a new one has taken its place, which splits its history in two.
 */
final class DroppedColumns {
    private final Graph graph;
    private final Analysis analysis;

    DroppedColumns(Graph graph, Analysis analysis) {
        this.graph = graph;
        this.analysis = analysis;
    }

    void check(TableNode table, FlowPlan plan, TargetState state) {
        FlowNode flow = plan.flow();
        if (state.kept().isEmpty()
                || state.ledger().batch(flow.key()) < 0
                || flow.target().isSink()) {
            return;
        }
        List<Field> stored = FlowColumns.fields(state.kept().get().schema());
        Optional<List<Field>> recorded = plan.earlierColumns().map(FlowColumns::written);
        // With no record, a table's columns are those of its only flow, or were at some time.
        List<Field> before = recorded.orElse(table.flows().size() == 1 ? stored : List.of());
        List<Field> now = FlowColumns.fields(plan.columns());
        for (Field dropped : missing(before, now)) {
            Optional<String> successor = missing(now, before).stream()
                    .filter(added -> plan.mode() != Batch.Mode.REPLACE_ALL
                            && !dropped.path().equals(ReadOptions.RESCUED_DATA))
                    .filter(added ->
                            added.type().equals(dropped.type()) || now.indexOf(added) == before.indexOf(dropped))
                    .findFirst()
                    .map(added -> "it writes a new one, " + added.path() + ", in its place");
            successor
                    .or(() -> recorded.flatMap(known -> reader(table, dropped.path()))
                            .map(reader -> reader + " still reads it"))
                    .ifPresent(why -> {
                        throw new ProblemException(
                                Reason.IncompatibleChange,
                                "The flow %s no longer writes the column %s of %s, and %s."
                                        .formatted(flow.key(), dropped.path(), table.name(), why),
                                "Go on writing it under that name, as NULL if it is to be empty from now on; or "
                                        + Incompatible.refresh(table.name()));
                    });
        }
    }

    private static List<Field> missing(List<Field> fields, List<Field> from) {
        return fields.stream()
                .filter(field -> from.stream().noneMatch(field::overlaps))
                .toList();
    }

    /** A star only passes the column on, to the readers of the next table. */
    private Optional<String> reader(TableNode table, String path) {
        String column = StringUtils.substringBefore(path, ".");
        Stream<String> rules = table.rules().stream()
                .filter(rule -> names(rule.condition(), path))
                .map(rule -> "the expectation " + rule.name());
        Stream<String> views = graph.views().stream()
                .filter(view -> reads(
                        view.query(),
                        Optional.ofNullable(
                                analysis.unreadViews().get(view.definition().name())),
                        table.name(),
                        path))
                .map(view -> view.definition().name().toString());
        Stream<String> tables = graph.tables().stream()
                .flatMap(next -> next.flows().stream()
                        .filter(flow -> flow.upstream().contains(table.name()))
                        .flatMap(flow -> reads(flow.query(), analysis.rows(flow), table.name(), path)
                                ? Stream.of(next.name().toString())
                                : analysis
                                        .rows(flow)
                                        .flatMap(rows -> Queries.field(rows.schema(), column))
                                        .flatMap(passedOn -> reader(next, path))
                                        .stream()));
        return Stream.of(rules, views, tables).flatMap(readers -> readers).findFirst();
    }

    private static boolean reads(Query query, Optional<Dataset<Row>> rows, TableName table, String path) {
        return rows.filter(plan -> ColumnSources.refersTo(plan, table.dotted(), StringUtils.substringBefore(path, ".")))
                        .isPresent()
                && query.withViews()
                        .anyMatch(part -> !(part.body() instanceof Query.Parsed) || names(part.text(), path));
    }

    private static boolean names(Snippet sql, String path) {
        String name = path.substring(path.lastIndexOf('.') + 1);
        return Lexer.tokens(sql.text()).stream().anyMatch(token -> token.isAny(name, Queries.quote(name)));
    }
}
