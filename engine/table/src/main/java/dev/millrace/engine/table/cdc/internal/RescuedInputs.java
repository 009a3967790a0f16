package dev.millrace.engine.table.cdc.internal;

import static dev.millrace.engine.table.cdc.internal.CarriedColumns.column;
import static org.apache.spark.sql.functions.lit;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Queries;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Tells a NULL that stands for a rescued value from one that was written, though the query leaves the rescued data out. */
public final class RescuedInputs {
    private RescuedInputs() {}

    /**
     * Adds a column that names the field and shows the rescued data, where one of the values uses such a NULL. Empty if none can.
     *
     * @param names those that columns of rescued data have
     * @param writers the queries that fill the table of this name, as far as they are known
     */
    public static Optional<Dataset<Row>> mark(
            Dataset<Row> rows,
            Set<String> names,
            Function<String, Collection<Dataset<Row>>> writers,
            List<Column> values,
            String as) {
        CarriedColumns inputs = new CarriedColumns(
                rows,
                (node, column) -> column.dataType() instanceof StringType
                        && names.stream().anyMatch(column.name()::equalsIgnoreCase),
                writers);
        Column[] findings =
                Scala.list(Queries.planOf(rows.select(values.toArray(Column[]::new)))
                                .expressions())
                        .stream()
                        .flatMap(value -> used(value, value.dataType() instanceof StructType))
                        .flatMap(part -> inputs.of(part).stream()
                                .filter(field -> inputs.output().stream().anyMatch(field.carried()::semanticEquals))
                                .map(field -> finding(part, field)))
                        .toArray(Column[]::new);
        return findings.length == 0 ? Optional.empty() : Optional.of(inputs.with(as, findings));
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
    private static Column finding(Expression value, CarriedColumns.Field field) {
        Column data = column(field.carried());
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
}
