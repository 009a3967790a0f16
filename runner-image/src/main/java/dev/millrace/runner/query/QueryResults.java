package dev.millrace.runner.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.QueryApi;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;

/** A query's rows, as the command and the query service give them. */
public final class QueryResults {
    /** Of a longer result, a terminal shows only the start. */
    public static final int MOST_AS_TEXT = 1000;

    private QueryResults() {}

    /** One object for each row, with its columns in order and its NULLs. */
    public static Dataset<Row> asJson(Dataset<Row> rows) {
        Dataset<Row> named = distinctlyNamed(rows);
        Column row = functions.struct(Arrays.stream(named.schema().fields())
                .map(field -> Printable.of(Queries.column(field.name()), field.dataType())
                        .as(field.name()))
                .toArray(Column[]::new));
        return named.select(functions.to_json(row, Map.of("ignoreNullFields", "false")));
    }

    /** The first rows, each as an array of strings. */
    public static QueryApi.Answer asText(Dataset<Row> result, int most) {
        Dataset<Row> rows = distinctlyNamed(result);
        List<Row> taken = rows.select(Arrays.stream(rows.schema().fields())
                        .map(QueryResults::asText)
                        .toArray(Column[]::new))
                .takeAsList(most + 1);
        return new QueryApi.Answer(
                columns(result),
                taken.stream()
                        .limit(most)
                        .<JsonNode>map(row -> Json.MAPPER.valueToTree(Scala.list(row.toSeq())))
                        .toList(),
                taken.size() > most);
    }

    public static List<QueryApi.Column> columns(Dataset<Row> rows) {
        return Arrays.stream(rows.schema().fields())
                .map(field -> new QueryApi.Column(field.name(), field.dataType().catalogString()))
                .toList();
    }

    private static Column asText(StructField field) {
        return functions.coalesce(
                Printable.asText(Queries.column(field.name()), field.dataType()), functions.lit("NULL"));
    }

    /** A repeated name gets the suffix _2, _3 and so on. */
    private static Dataset<Row> distinctlyNamed(Dataset<Row> rows) {
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        String[] names = rows.columns();
        String[] unique = names.clone();
        for (int i = 0; i < names.length; i++) {
            for (int suffix = 2; !taken.add(unique[i]); suffix++) {
                unique[i] = names[i] + "_" + suffix;
            }
        }
        return rows.toDF(unique);
    }
}
