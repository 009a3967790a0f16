package dev.millrace.engine.table.cdc.internal;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Queries;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.EventTimeWatermark;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.classic.ExpressionUtils$;
import org.apache.spark.sql.functions;
import scala.Option;

/**
 * Brings a column of a query's inputs up through the query, which may leave it out, and follows each other column back to the fields
 * that were read beside it.
 */
final class CarriedColumns {
    /** @param whole whether the value is that field itself, and not computed from it */
    record Field(Attribute carried, List<String> path, boolean whole) {
        Field nested(String name) {
            return whole
                    ? new Field(
                            carried,
                            Stream.concat(path.stream(), Stream.of(name)).toList(),
                            true)
                    : this;
        }

        Field beside(Attribute other) {
            return new Field(other, path, whole);
        }
    }

    /** A part of a union, or a CTE. Their readers use its ids again, so the fields of its columns are taken at once. */
    private record Branch(
            LogicalPlan plan, List<Attribute> own, List<Attribute> added, Map<ExprId, List<Field>> fields) {}

    private final BiPredicate<LogicalPlan, Attribute> wanted;
    private final Function<String, Collection<Dataset<Row>>> writers;
    private final Set<ExprId> carried = new HashSet<>();
    private final Map<ExprId, List<Field>> fields = new HashMap<>();
    private final Map<Long, Branch> clauses = new HashMap<>();
    private final Dataset<Row> rows;
    private final LogicalPlan widened;

    /**
     * Follows the rows' plan.
     *
     * @param wanted whether to carry this column of this operator
     * @param writers the queries that fill the table of this name, as far as they are known
     */
    CarriedColumns(
            Dataset<Row> rows,
            BiPredicate<LogicalPlan, Attribute> wanted,
            Function<String, Collection<Dataset<Row>>> writers) {
        this.rows = rows;
        this.wanted = wanted;
        this.writers = writers;
        this.widened = carry(Queries.planOf(rows));
    }

    /** The query's own columns, and the carried ones that have reached its top. */
    List<Attribute> output() {
        return Scala.list(widened.output());
    }

    /** The rows with one more column: the first of these values over {@link #output} that is not NULL. */
    Dataset<Row> with(String name, Column[] values) {
        Stream<Column> own = Scala.list(Queries.planOf(rows).output()).stream().map(CarriedColumns::column);
        return Queries.ofRows(rows.sparkSession(), widened)
                .select(Stream.concat(own, Stream.of(functions.coalesce(values).as(name)))
                        .toArray(Column[]::new));
    }

    List<Field> of(Expression value) {
        if (value instanceof Attribute column) {
            return fields.getOrDefault(column.exprId(), List.of());
        } else if (value instanceof Alias alias) {
            return of(alias.child());
        } else if (value instanceof GetStructField get) {
            return of(get.child()).stream()
                    .map(field -> field.nested(get.extractFieldName()))
                    .toList();
        }
        return Scala.list(value.children()).stream()
                .flatMap(child -> of(child).stream())
                .map(field -> new Field(field.carried(), field.path(), false))
                .distinct()
                .toList();
    }

    static Column column(Expression value) {
        return ExpressionUtils$.MODULE$.column(value);
    }

    private LogicalPlan carry(LogicalPlan node) {
        LogicalPlan plan = widen(node);
        List<Attribute> output = Scala.list(plan.output());
        if (carriedBy(plan).findAny().isEmpty()) {
            output.stream()
                    .filter(column -> wanted.test(plan, column))
                    .findFirst()
                    .ifPresent(found -> {
                        carried.add(found.exprId());
                        output.forEach(column ->
                                fields.put(column.exprId(), List.of(new Field(found, List.of(column.name()), true))));
                    });
        }
        if (plan instanceof SubqueryAlias table) {
            carriedBy(table)
                    .findFirst()
                    .ifPresent(column -> writers.apply(table.alias())
                            .forEach(query -> addFieldsOf(new CarriedColumns(query, wanted, writers), output, column)));
        }
        return plan;
    }

    /** A table's column may have been read under another name. */
    private void addFieldsOf(CarriedColumns writer, List<Attribute> table, Attribute beside) {
        for (Attribute column : table) {
            Stream<Field> read = writer.output().stream()
                    .filter(written -> written.name().equalsIgnoreCase(column.name()))
                    .flatMap(written -> writer.of(written).stream())
                    .map(field -> field.beside(beside));
            fields.put(
                    column.exprId(),
                    Stream.concat(of(column).stream(), read).distinct().toList());
        }
    }

    private LogicalPlan widen(LogicalPlan node) {
        if (node instanceof Union union) {
            return widenUnion(union);
        } else if (node instanceof CTERelationDef clause) {
            Branch branch = branch(clause.child());
            clauses.put(clause.id(), branch);
            return clause.withNewChildren(Scala.seq(List.of(padded(branch, branch.added()))));
        } else if (node instanceof CTERelationRef use && clauses.containsKey(use.cteId())) {
            return widenUse(use, Objects.requireNonNull(clauses.get(use.cteId())));
        } else if (!passesColumnsOn(node)) {
            Scala.list(node.children()).forEach(this::carry);
            return node;
        }
        LogicalPlan plan = node.mapChildren(this::carry);
        if (plan instanceof Generate generate) {
            Scala.list(generate.generatorOutput())
                    .forEach(column -> fields.put(column.exprId(), of((Expression) generate.generator())));
        } else if (plan instanceof Project project) {
            List<NamedExpression> columns = new ArrayList<>(Scala.list(project.projectList()));
            columns.forEach(column -> fields.put(column.exprId(), of((Expression) column)));
            carriedBy(project.child())
                    .filter(column -> !project.outputSet().contains(column))
                    .forEach(columns::add);
            return new Project(Scala.seq(columns), project.child());
        }
        return plan;
    }

    /** No operator that keeps state does, since another column would change what the checkpoint holds. */
    private static boolean passesColumnsOn(LogicalPlan node) {
        return node instanceof Project
                || node instanceof Filter
                || node instanceof Generate
                || node instanceof SubqueryAlias
                || node instanceof View
                || node instanceof WithCTE
                || node instanceof ResolvedHint
                || node instanceof RepartitionOperation
                || node instanceof EventTimeWatermark
                || (node instanceof Join join
                        && !(join.left().isStreaming() && join.right().isStreaming()));
    }

    private LogicalPlan widenUnion(Union union) {
        List<Branch> branches =
                Scala.list(union.children()).stream().map(this::branch).toList();
        List<Attribute> added =
                branches.stream().flatMap(branch -> branch.added().stream()).toList();
        LogicalPlan plan = union.withNewChildren(
                Scala.seq(branches.stream().map(branch -> padded(branch, added)).toList()));
        byPosition(plan, branches, added);
        return plan;
    }

    private LogicalPlan widenUse(CTERelationRef use, Branch clause) {
        List<Attribute> output = new ArrayList<>(Scala.list(use.output()));
        clause.added().forEach(column -> output.add(column.newInstance()));
        LogicalPlan plan = use.copy(
                use.cteId(),
                use._resolved(),
                Scala.seq(output),
                use.isStreaming(),
                use.statsOpt(),
                use.recursive(),
                use.maxRows(),
                use.isUnlimitedRecursion());
        byPosition(plan, List.of(clause), clause.added());
        return plan;
    }

    private Branch branch(LogicalPlan node) {
        LogicalPlan plan = carry(node);
        List<Attribute> added = carriedBy(plan)
                .filter(column -> !node.outputSet().contains(column))
                .toList();
        return new Branch(plan, Scala.list(node.output()), added, Map.copyOf(fields));
    }

    /** Its own columns and then these, with NULL for those that it lacks. */
    private static LogicalPlan padded(Branch branch, List<Attribute> added) {
        List<NamedExpression> columns = new ArrayList<>(branch.own());
        added.forEach(column -> columns.add(new Alias(
                branch.added().contains(column) ? column : Literal.create(null, column.dataType()),
                column.name(),
                NamedExpression.newExprId(),
                Scala.seq(List.of()),
                Option.empty(),
                Scala.seq(List.of()))));
        return added.isEmpty() ? branch.plan() : new Project(Scala.seq(columns), branch.plan());
    }

    /** The plan's columns stand for those of the branches, as they are {@link #padded}. */
    private void byPosition(LogicalPlan plan, List<Branch> branches, List<Attribute> added) {
        List<Attribute> output = Scala.list(plan.output());
        output.forEach(column -> fields.put(column.exprId(), List.of()));
        for (Branch branch : branches) {
            List<ExprId> ids = Stream.concat(branch.own().stream(), added.stream())
                    .map(Attribute::exprId)
                    .toList();
            IntStream.range(0, ids.size()).forEach(i -> {
                Stream<Field> moved = branch.fields().getOrDefault(ids.get(i), List.of()).stream()
                        .map(field -> ids.contains(field.carried().exprId())
                                ? field.beside(
                                        output.get(ids.indexOf(field.carried().exprId())))
                                : field);
                fields.put(
                        output.get(i).exprId(),
                        Stream.concat(of(output.get(i)).stream(), moved).toList());
                if (carried.contains(ids.get(i))) {
                    carried.add(output.get(i).exprId());
                }
            });
        }
    }

    private Stream<Attribute> carriedBy(LogicalPlan plan) {
        return Scala.list(plan.output()).stream().filter(column -> carried.contains(column.exprId()));
    }
}
