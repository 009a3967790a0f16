package dev.millrace.engine.planning;

import com.google.common.collect.Streams;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.planning.internal.GainedColumns;
import dev.millrace.engine.spark.plan.FieldPaths;
import dev.millrace.engine.spark.plan.Types;
import dev.millrace.engine.storage.RefreshRemedies;
import dev.millrace.report.ProblemException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * The columns of a flow at its last start, with their names in lower case. This is a stored format.
 *
 * @param written the columns and nested fields that it gives its table
 * @param streamed those of each source that it streams
 */
record FlowColumns(List<Field> written, List<List<Field>> streamed) {
    record Field(String path, String type) {
        /** Whether one is the other, or lies within it. */
        boolean overlaps(Field other) {
            return (path + ".").startsWith(other.path + ".") || other.path.startsWith(path + ".");
        }
    }

    static FlowColumns of(StructType written, Dataset<Row> rows) {
        return new FlowColumns(fields(written), streamedBy(rows));
    }

    private static List<List<Field>> streamedBy(Dataset<Row> rows) {
        return GainedColumns.sources(rows).stream().map(FlowColumns::fields).toList();
    }

    static List<Field> fields(StructType schema) {
        return Types.leaves(schema).entrySet().stream().map(FlowColumns::field).toList();
    }

    /** What the streamed sources did not have at the last start. */
    static GainedColumns gained(Dataset<Row> rows, Optional<FlowColumns> earlier) {
        return new GainedColumns(
                rows,
                earlier.map(known -> known.streamed.stream()
                        .map(source ->
                                new FieldPaths(typed(source).map(Field::path).collect(Collectors.toSet())))
                        .toList()));
    }

    /** A refusal of the stream's state. If sources have changed a type, it names those columns, as nobody can undo that. */
    static ProblemException withWidened(
            ProblemException refusal, TableName table, Dataset<Row> rows, Optional<FlowColumns> earlier) {
        List<String> widened = Streams.zip(
                        earlier.stream().flatMap(known -> known.streamed.stream()),
                        streamedBy(rows).stream(),
                        FlowColumns::widened)
                .flatMap(columns -> columns)
                .distinct()
                .toList();
        return widened.isEmpty()
                ? refusal
                : new ProblemException(
                        refusal.problem().reason(),
                        "%s A source has widened %s."
                                .formatted(refusal.problem().message(), String.join(", ", widened)),
                        "Keep the old type, with CAST in the query or, if this flow reads the files, with schemaHints; or "
                                + RefreshRemedies.refresh(table));
    }

    private static Stream<String> widened(List<Field> before, List<Field> now) {
        return typed(before)
                .flatMap(old -> now.stream()
                        .filter(field -> field.path.equals(old.path) && !field.type.equals(old.type))
                        .map(field -> "the column %s from %s to %s"
                                .formatted(
                                        old.path,
                                        old.type.toUpperCase(Locale.ROOT),
                                        field.type.toUpperCase(Locale.ROOT))));
    }

    private static Stream<Field> typed(List<Field> fields) {
        return fields.stream().filter(field -> !field.type.equals("void"));
    }

    private static Field field(Map.Entry<String, org.apache.spark.sql.types.DataType> leaf) {
        return new Field(leaf.getKey(), leaf.getValue().catalogString());
    }
}
