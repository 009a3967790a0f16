package dev.millrace.runner.plan;

import dev.millrace.runner.spark.plan.Types;
import dev.millrace.runner.spark.stream.StreamShape;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * The columns of a flow at its last start, with their names in lower case. This is a stored format.
 *
 * @param written the columns and nested fields that it gives its table
 * @param streamed the columns of the sources that it streams
 */
record FlowColumns(List<Field> written, List<Field> streamed) {
    record Field(String path, String type) {
        /** Whether one is the other, or lies within it. */
        boolean overlaps(Field other) {
            return (path + ".").startsWith(other.path + ".") || other.path.startsWith(path + ".");
        }
    }

    static FlowColumns of(StructType written, Dataset<Row> rows) {
        return new FlowColumns(fields(written), streamedBy(rows));
    }

    private static List<Field> streamedBy(Dataset<Row> rows) {
        return StreamShape.sourceColumns(rows).stream()
                .map(column -> new Field(
                        column.name().toLowerCase(Locale.ROOT),
                        column.dataType().catalogString()))
                .toList();
    }

    static List<Field> fields(StructType schema) {
        return Types.leaves(schema).entrySet().stream().map(FlowColumns::field).toList();
    }

    /** The columns of the streamed sources that they did not have at the last start. With no record of that, all may be new. */
    static Set<String> gained(Dataset<Row> rows, Optional<FlowColumns> earlier) {
        Set<String> names = streamedBy(rows).stream().map(Field::path).collect(Collectors.toSet());
        earlier.ifPresent(known -> known.streamed.forEach(field -> names.remove(field.path())));
        return names;
    }

    private static Field field(Map.Entry<String, org.apache.spark.sql.types.DataType> leaf) {
        return new Field(leaf.getKey(), leaf.getValue().catalogString());
    }
}
