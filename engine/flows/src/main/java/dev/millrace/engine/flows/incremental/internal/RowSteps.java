package dev.millrace.engine.flows.incremental.internal;

import static org.apache.spark.sql.functions.col;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Multisets;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.spark.plan.RowIdentity;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import scala.Option;

/** Does what a node of a plan does to each row, to other rows. A row's sign goes to the rows that are made of it. */
final class RowSteps {
    private RowSteps() {}

    static Dataset<Row> select(Dataset<Row> rows, Map<String, StepExpression> columns) {
        Stream<Column> own = columns.entrySet().stream()
                .map(column -> column.getValue().on(rows).as(column.getKey()));
        return withSign(rows, own);
    }

    static Dataset<Row> withSign(Dataset<Row> rows, Stream<Column> columns) {
        return rows.select(Stream.concat(columns, sign(rows).stream().map(sign -> col(Multisets.SIGN)))
                .toArray(Column[]::new));
    }

    /** The given columns, in order, under the names and types of another plan's. */
    static Map<String, StepExpression> renaming(List<? extends NamedExpression> from, LogicalPlan to) {
        Map<String, StepExpression> columns = new LinkedHashMap<>();
        List<String> names = StepExpression.names(to);
        for (int i = 0; i < names.size(); i++) {
            Expression value = (Expression) from.get(i);
            // A UNION matches the fields of structs by position, as a cast does.
            DataType type = to.schema().fields()[i].dataType().asNullable();
            columns.put(
                    names.get(i),
                    new StepExpression(
                            value.dataType().asNullable().equals(type)
                                    ? value
                                    : new Cast(value, type, Option.apply("UTC"))));
        }
        return columns;
    }

    static Dataset<Row> generate(Dataset<Row> rows, Generate plan) {
        return Queries.ofRows(
                rows.sparkSession(),
                new Generate(
                        (Generator) new StepExpression((Expression) plan.generator()).bound(List.of(rows)),
                        Scala.seq(List.of()),
                        plan.outer(),
                        Option.empty(),
                        Scala.seq(renewed(Scala.list(plan.generatorOutput()))),
                        rows.queryExecution().analyzed()));
    }

    static Dataset<Row> expand(Dataset<Row> rows, Expand plan) {
        List<scala.collection.immutable.Seq<Expression>> copies = new ArrayList<>();
        for (var copy : Scala.list(plan.projections())) {
            List<Expression> values = new ArrayList<>();
            Scala.list(copy).forEach(value -> values.add(new StepExpression(value).bound(List.of(rows))));
            sign(rows).ifPresent(sign -> values.add((Expression) sign));
            copies.add(Scala.seq(values));
        }
        List<Attribute> columns = new ArrayList<>(renewed(Scala.list(plan.output())));
        sign(rows).ifPresent(sign -> columns.add(newColumn(Multisets.SIGN, ((Expression) sign).dataType())));
        return Queries.ofRows(
                rows.sparkSession(),
                new Expand(
                        Scala.seq(copies),
                        Scala.seq(columns),
                        rows.queryExecution().analyzed()));
    }

    static Dataset<Row> sorted(Dataset<Row> rows, Sort plan) {
        Stream<Column> order = Scala.list(plan.order()).stream().map(key -> {
            Column value = new StepExpression(key.child()).on(rows);
            boolean nullsFirst = key.nullOrdering().equals(NullsFirst$.MODULE$);
            if (key.isAscending()) {
                return nullsFirst ? value.asc_nulls_first() : value.asc_nulls_last();
            }
            return nullsFirst ? value.desc_nulls_first() : value.desc_nulls_last();
        });
        return rows.sort(
                Stream.concat(order, RowIdentity.of(rows.schema()).stream()).toArray(Column[]::new));
    }

    /** For a node that changes no row, such as a hint. */
    static Dataset<Row> under(LogicalPlan plan, Dataset<Row> rows) {
        return Queries.ofRows(
                rows.sparkSession(),
                plan.withNewChildren(Scala.seq(List.of(rows.queryExecution().analyzed())))
                        .mapExpressions(part -> new StepExpression(part).bound(List.of(rows))));
    }

    static Attribute newColumn(String name, DataType type) {
        return new AttributeReference(
                name, type, true, Metadata.empty(), NamedExpression.newExprId(), Scala.seq(List.of()));
    }

    private static List<Attribute> renewed(List<Attribute> columns) {
        return columns.stream()
                .map(column -> newColumn(StepExpression.name(column), ((Expression) column).dataType()))
                .toList();
    }

    private static Optional<Attribute> sign(Dataset<Row> rows) {
        return Scala.list(rows.queryExecution().analyzed().output()).stream()
                .filter(column -> column.name().equals(Multisets.SIGN))
                .findFirst();
    }
}
