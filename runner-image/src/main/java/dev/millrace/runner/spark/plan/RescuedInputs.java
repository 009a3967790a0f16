package dev.millrace.runner.spark.plan;

import static org.apache.spark.sql.functions.lit;

import dev.millrace.runner.spark.Scala;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.EventTimeWatermark;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.classic.ExpressionUtils$;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * Tells a NULL that stands for a rescued value from one that was written. It follows each column back to the fields that were read,
 * and brings the rescued data up through a query that leaves it out.
 */
public final class RescuedInputs {
    /** @param whole whether the value is that field itself, and not computed from it */
    private record Field(Attribute rescued, List<String> path, boolean whole) {
        Field nested(String name) {
            return whole
                    ? new Field(
                            rescued,
                            Stream.concat(path.stream(), Stream.of(name)).toList(),
                            true)
                    : this;
        }
    }

    private final Set<String> names;
    private final Set<ExprId> carried = new HashSet<>();
    private final Map<ExprId, List<Field>> fields = new HashMap<>();

    private RescuedInputs(Set<String> names) {
        this.names = names;
    }

    /**
     * Adds a column that names the field and shows the rescued data, where one of the values uses such a NULL. Empty if none can.
     *
     * @param names those that columns of rescued data have
     */
    public static Optional<Dataset<Row>> mark(Dataset<Row> rows, Set<String> names, List<Column> values, String as) {
        RescuedInputs inputs = new RescuedInputs(names);
        LogicalPlan plan = Queries.planOf(rows);
        LogicalPlan widened = inputs.carry(plan);
        Column[] findings =
                Scala.list(Queries.planOf(rows.select(values.toArray(Column[]::new)))
                                .expressions())
                        .stream()
                        .flatMap(value -> used(value, value.dataType() instanceof StructType))
                        .flatMap(part -> inputs.of(part).stream()
                                .filter(field -> widened.outputSet().contains(field.rescued()))
                                .map(field -> finding(part, field)))
                        .toArray(Column[]::new);
        if (findings.length == 0) {
            return Optional.empty();
        }
        Stream<Column> own = Scala.list(plan.output()).stream().map(RescuedInputs::column);
        return Optional.of(Queries.ofRows(rows.sparkSession(), widened)
                .select(Stream.concat(
                                own, Stream.of(functions.coalesce(findings).as(as)))
                        .toArray(Column[]::new)));
    }

    /** It stops at any operator that keeps state, since another column would change what the checkpoint holds. */
    private LogicalPlan carry(LogicalPlan node) {
        boolean passesColumnsOn = node instanceof Project
                || node instanceof Filter
                || node instanceof SubqueryAlias
                || node instanceof EventTimeWatermark
                || (node instanceof Join join
                        && !(join.left().isStreaming() && join.right().isStreaming()));
        LogicalPlan plan = passesColumnsOn ? node.mapChildren(this::carry) : node;
        if (plan instanceof Project project) {
            List<NamedExpression> columns = new ArrayList<>(Scala.list(project.projectList()));
            columns.forEach(column -> fields.put(column.exprId(), of((Expression) column)));
            rescuedOf(project.child())
                    .filter(column -> !project.outputSet().contains(column))
                    .forEach(columns::add);
            plan = new Project(Scala.seq(columns), project.child());
        }
        List<Attribute> output = Scala.list(plan.output());
        if (rescuedOf(plan).findAny().isEmpty()) {
            output.stream()
                    .filter(column -> column.dataType() instanceof StringType
                            && names.stream().anyMatch(column.name()::equalsIgnoreCase))
                    .findFirst()
                    .ifPresent(rescued -> {
                        carried.add(rescued.exprId());
                        output.forEach(column ->
                                fields.put(column.exprId(), List.of(new Field(rescued, List.of(column.name()), true))));
                    });
        }
        return plan;
    }

    private Stream<Attribute> rescuedOf(LogicalPlan plan) {
        return Scala.list(plan.output()).stream().filter(column -> carried.contains(column.exprId()));
    }

    private List<Field> of(Expression value) {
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
                .map(field -> new Field(field.rescued(), field.path(), false))
                .distinct()
                .toList();
    }

    /** The columns and nested fields in an expression. A struct that is compared whole uses all its fields. */
    private static Stream<Expression> used(Expression value, boolean whole) {
        if (!isField(value)) {
            return Scala.list(value.children()).stream().flatMap(child -> used(child, whole));
        }
        return whole && value.dataType() instanceof StructType struct
                ? IntStream.range(0, struct.length())
                        .boxed()
                        .flatMap(i -> used(new GetStructField(value, i, Option.empty()), true))
                : Stream.of(value);
    }

    private static boolean isField(Expression value) {
        return value instanceof Attribute || (value instanceof GetStructField get && isField(get.child()));
    }

    /** The field is rescued itself, or with a parent that was no object. */
    private static Column finding(Expression value, Field field) {
        Column data = column(field.rescued());
        Column rescued = lit(false);
        StringBuilder path = new StringBuilder("$");
        for (int i = 0; i < field.path().size(); i++) {
            path.append("['")
                    .append(field.path().get(i).toLowerCase(Locale.ROOT))
                    .append("']");
            Column found = functions.get_json_object(functions.lower(data), path.toString());
            rescued =
                    rescued.or(i == field.path().size() - 1 ? found.isNotNull() : functions.not(found.startsWith("{")));
        }
        return functions.when(
                column(value).isNull().and(rescued),
                functions.concat(lit("The field " + String.join(".", field.path()) + " is in "), data));
    }

    private static Column column(Expression value) {
        return ExpressionUtils$.MODULE$.column(value);
    }
}
