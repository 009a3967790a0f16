package dev.millrace.engine.table;

import com.google.common.collect.Sets;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.spark.delta.TableChanges;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Keeps a flow from appending rows that another has taken from the same source, where one of the two runs once. Ranges can be
 * written in any way, so it is the rows that are compared.
 *
 * @param versions those of the table that must all have a row for it to count. The first is without the flow's own rows, which
 *     may well be alike.
 * @param since if set, only the rows that the table has gained after this version count
 * @param others what the flows with the same source have written; an empty one has left no record
 */
public record OverlapCheck(
        TableNode table,
        FlowNode flow,
        List<TableVersion> versions,
        Optional<Long> since,
        List<Optional<WrittenColumns>> others) {
    private static final int LONGEST_ROW = 4000;
    private static final String SIGN = "__millrace_sign";

    /**
     * Throws if the table had one of these rows.
     *
     * @param query the plan that they were computed by
     * @param schema the table's present one
     */
    public void check(Dataset<Row> query, Dataset<Row> rows, StructType schema) {
        WrittenColumns own = WrittenColumns.of(query);
        Dataset<Row> aligned = SchemaAlignment.to(rows, table.definition(), schema);
        Set<Set<String>> comparisons = new LinkedHashSet<>();
        for (Optional<WrittenColumns> other : others.stream().distinct().toList()) {
            comparisons.add(other.map(own::sharedWith).orElseGet(() -> withoutNewConstants(own, aligned)));
        }
        for (Set<String> columns : comparisons.isEmpty() ? Set.of(own.all()) : comparisons) {
            repeated(aligned, columns).ifPresent(row -> {
                throw refusal(row, columns);
            });
        }
    }

    /** The other flow cannot have written a value that the table does not have. */
    private Set<String> withoutNewConstants(WrittenColumns own, Dataset<Row> rows) {
        return Sets.union(
                own.fromSource(),
                own.constants().keySet().stream()
                        .filter(name -> repeated(rows.limit(1), Set.of(name)).isPresent())
                        .collect(Collectors.toSet()));
    }

    private Optional<String> repeated(Dataset<Row> rows, Set<String> columns) {
        List<StructField> compared = Arrays.stream(rows.schema().fields())
                .filter(field -> columns.contains(field.name().toLowerCase(Locale.ROOT))
                        && Queries.field(versions.get(0).schema(), field.name()).isPresent())
                .map(field -> DataTypes.createStructField(field.name(), field.dataType(), true))
                .toList();
        if (compared.isEmpty()) {
            return Optional.empty();
        }
        Column same = compared.stream()
                .map(field -> comparable(Queries.column("new", field.name()), field)
                        .eqNullSafe(Queries.column("old", field.name())))
                .reduce(Column::and)
                .orElseThrow();
        Dataset<Row> found = rows.as("new");
        for (TableVersion version : versions) {
            found = found.join(earlier(rows.sparkSession(), version, compared).as("old"), same, "left_semi");
        }
        return found.select(functions.to_json(functions.struct("*"))).takeAsList(1).stream()
                .findFirst()
                .map(row -> row.getString(0));
    }

    private Dataset<Row> earlier(SparkSession spark, TableVersion before, List<StructField> compared) {
        StructType columns = DataTypes.createStructType(compared);
        Column[] values = compared.stream()
                .map(field -> comparable(Queries.column(field.name()), field).as(field.name()))
                .toArray(Column[]::new);
        Dataset<Row> all = before.rows(spark).to(columns).select(values);
        Optional<TableChanges> changes = since.flatMap(before::changesSince);
        if (changes.isEmpty()) {
            return all;
        }
        return changes.get().rows(spark, SIGN).stream()
                .map(part -> part.to(columns.add(SIGN, DataTypes.IntegerType)))
                .reduce(Dataset::union)
                .map(signed -> signed.groupBy(values)
                        .agg(functions.sum(SIGN).as(SIGN))
                        .where(functions.col(SIGN).gt(0)))
                .orElseGet(() -> all.limit(0));
    }

    private ProblemException refusal(String row, Set<String> columns) {
        String remedy = since.isPresent()
                ? "A ONCE flow took them before this stream came to them. Delete them with --statement, so that the stream writes them, or start it after them with --reset-checkpoint."
                : "Limit it to rows that the table does not have yet. If they only look alike, select a column of the source that tells them apart, or join the flows with UNION ALL.";
        return new ProblemException(
                new Problem(
                        Reason.RowsWouldRepeat,
                        "The flow %s would append rows that %s already has, so nothing of its batch was written. They are alike in %s."
                                .formatted(
                                        flow.definition().declaredKey(),
                                        table.name(),
                                        columns.stream().sorted().collect(Collectors.joining(", "))),
                        remedy,
                        flow.place()),
                "One of them: " + StringUtils.abbreviate(row, LONGEST_ROW),
                null);
    }

    /** Maps and variants have no equality. */
    private static Column comparable(Column value, StructField field) {
        return Queries.isOrderable(field.dataType()) ? value : value.cast(DataTypes.StringType);
    }
}
