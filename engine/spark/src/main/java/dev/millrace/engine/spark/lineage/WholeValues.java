package dev.millrace.engine.spark.lineage;

import dev.millrace.protocol.PipelineGraph.Column;
import dev.millrace.protocol.PipelineGraph.Source;
import dev.millrace.runner.spark.dialect.JsonPath;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.ElementAt;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayStructFields;
import org.apache.spark.sql.catalyst.expressions.GetJsonObject;
import org.apache.spark.sql.catalyst.expressions.GetMapValue;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.JsonTuple;
import org.apache.spark.sql.catalyst.expressions.Md5;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.expressions.Sha1;
import org.apache.spark.sql.catalyst.expressions.Sha2;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.expressions.variant.VariantGet;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;

/**
 * Follows columns as {@link ColumnSources} does, but only as far as one may hold a record's whole text. {@code concat('Bad: ', r)}
 * holds {@code r}. {@code r:age}, {@code md5(r)} and {@code if(r IS NULL, a, b)} do not.
 */
public final class WholeValues {
    /** The fields of all structs are columns of this dataset, so that one field is not taken to hold those beside it. */
    private static final String FIELDS = "__millrace_fields";

    private WholeValues() {}

    public static List<Column> of(Dataset<Row> rows, BiConsumer<String, Supplier<List<Column>>> inputs) {
        return ColumnSources.of(rows, inputs, (expression, parts) -> {
            if (expression instanceof CreateNamedStruct struct) {
                inputs.accept(FIELDS, () -> fields(struct.dataType(), parts));
            } else if (expression instanceof GetStructField get && holdsText(get.dataType())) {
                return Set.of(new Source(FIELDS, get.extractFieldName()));
            } else if (expression instanceof GetArrayStructFields get) {
                return Set.of(new Source(FIELDS, get.field().name()));
            }
            Set<Source> sources = ColumnSources.computedFrom(expression, parts);
            return sources.isEmpty() || passesText(expression) ? sources : Set.of();
        });
    }

    /** The parts are names and values in turn. */
    private static List<Column> fields(StructType struct, List<Set<Source>> parts) {
        return IntStream.range(0, struct.length())
                .mapToObj(i -> new Column(struct.apply(i).name(), "", null, List.copyOf(parts.get(2 * i + 1))))
                .toList();
    }

    /** A window's definition has no type. */
    private static boolean passesText(Expression expression) {
        return !(expression instanceof WindowSpecDefinition)
                && holdsText(expression.dataType())
                && !takesByName(expression)
                && !makesAnew(expression);
    }

    private static boolean holdsText(DataType type) {
        return !(type instanceof BooleanType || type instanceof NumericType || type instanceof DatetimeType);
    }

    private static boolean takesByName(Expression expression) {
        if (expression instanceof GetJsonObject
                || expression instanceof VariantGet
                || (expression instanceof StaticInvoke call
                        && call.staticObject().equals(JsonPath.class))) {
            return !expression.children().last().toString().equals("$");
        }
        return expression instanceof JsonTuple
                || expression instanceof GetMapValue
                || (expression instanceof ElementAt get && get.left().dataType() instanceof MapType);
    }

    /** A digest, or a function from rows to rows, whose columns are known only by their names. */
    private static boolean makesAnew(Expression expression) {
        return expression instanceof Md5
                || expression instanceof Sha1
                || expression instanceof Sha2
                || (expression instanceof PythonUDF
                        && expression.dataType() instanceof StructType
                        && expression.children().size() > 1);
    }
}
