package dev.millrace.engine.spark.plan;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** Arithmetic on rows of which there may be several alike. */
public final class Multisets {
    private static final String TIMES = "__millrace_times";
    private static final String KEY = "__millrace_key";

    /** The column of a change that says whether the row comes, 1, or goes, -1. */
    public static final String SIGN = "__millrace_sign";

    private Multisets() {}

    /** Cancels each row that comes against one like it that goes. */
    public static Dataset<Row> net(Dataset<Row> signed) {
        List<StructField> fields = List.of(signed.drop(SIGN).schema().fields());
        List<Column> keys = new ArrayList<>();
        List<Column> carried = new ArrayList<>();
        for (StructField field : fields) {
            if (RowIdentity.isPlain(field.dataType())) {
                keys.add(Queries.column(field.name()));
            } else {
                keys.add(RowIdentity.of(field).as(KEY + keys.size()));
                carried.add(functions.first(Queries.column(field.name())).as(field.name()));
            }
        }
        Column times = col(TIMES);
        return signed.groupBy(keys.toArray(Column[]::new))
                .agg(functions.sum(SIGN).cast(DataTypes.IntegerType).as(TIMES), carried.toArray(Column[]::new))
                .select(Stream.concat(
                                fields.stream().map(field -> Queries.column(field.name())),
                                Stream.of(functions
                                        .explode(functions.array_repeat(
                                                when(times.gt(0), 1).otherwise(-1), functions.abs(times)))
                                        .as(SIGN)))
                        .toArray(Column[]::new));
    }

    /**
     * The rows whose keys are among the wanted ones, or those whose keys are not. NULL matches NULL.
     *
     * @param wanted has a column for each key
     * @param how left_semi or left_anti
     */
    public static Dataset<Row> match(Dataset<Row> rows, List<Column> keys, Dataset<Row> wanted, String how) {
        String[] names = IntStream.range(0, keys.size()).mapToObj(i -> KEY + i).toArray(String[]::new);
        Column same = IntStream.range(0, keys.size())
                .mapToObj(i -> keys.get(i).eqNullSafe(col(names[i])))
                .reduce(lit(true), Column::and);
        return rows.join(wanted.toDF(names), same, how);
    }
}
