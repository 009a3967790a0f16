package dev.millrace.engine.table.cdc;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import com.google.common.collect.ObjectArrays;
import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.model.CdcDefinition;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.report.ProblemException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StructType;

/**
 * The remembered events of a table that something else has filled: for each key one settled event. With the versions (free, 10 to
 * 20) and (pro, from 20), it is an upsert at 20. {@link EventRecovery} later adds the events before it.
 */
public record InitialEvents(TableNode node, Dataset<Row> table) {
    /** What keeps the table from being continued, as the end of a sentence about it. It reads the keys. */
    public Optional<String> blocker() {
        Column[] keys = EventColumns.of(cdc()).keysOfRow().toArray(Column[]::new);
        if (!cdc().keepsHistory()) {
            return repeats(table.select(keys)) ? Optional.of("has several rows for one key") : Optional.empty();
        } else if (!table.filter(col(EventColumns.START_AT).isNull()).isEmpty()) {
            return Optional.of("has a version without " + EventColumns.START_AT);
        } else if (repeats(table.filter(col(EventColumns.END_AT).isNull()).select(keys))) {
            return Optional.of("has several current versions of one key");
        }
        return repeats(table.select(ObjectArrays.concat(keys, col(EventColumns.START_AT))))
                ? Optional.of("has two versions of one key that start together")
                : Optional.empty();
    }

    private static boolean repeats(Dataset<Row> rows) {
        return !rows.groupBy(Stream.of(rows.columns()).map(Queries::column).toArray(Column[]::new))
                .count()
                .filter("count > 1")
                .isEmpty();
    }

    /** In the given columns of {@link EventColumns}. */
    public Dataset<Row> events(StructType columns) {
        EventReplay replay = CdcMerge.replayOf(node);
        DataType type = columns.apply(EventColumns.SEQUENCE).dataType();
        List<Column> given = new ArrayList<>(replay.events().keysOfRow());
        if (cdc().keepsHistory()) {
            given.addAll(List.of(
                    functions
                            .coalesce(col(EventColumns.END_AT), col(EventColumns.START_AT))
                            .as(EventColumns.SEQUENCE),
                    when(col(EventColumns.END_AT).isNull(), EventColumns.UPSERT)
                            .otherwise(EventColumns.DELETE)
                            .as(EventColumns.KIND),
                    col(EventColumns.START_AT).as(EventColumns.START)));
        } else {
            given.addAll(List.of(
                    functions.coalesce(sequence().cast(type), lowest(type)).as(EventColumns.SEQUENCE),
                    lit(EventColumns.UPSERT).as(EventColumns.KIND),
                    lit(null).as(EventColumns.START)));
        }
        Column rank = functions
                .row_number()
                .over(Window.partitionBy(replay.events().keyColumns())
                        .orderBy(col(EventColumns.START).desc()));
        Dataset<Row> last = table.select(given.toArray(Column[]::new))
                .withColumn("rank", cdc().keepsHistory() ? rank : lit(1))
                .filter("rank = 1")
                .withColumns(Map.of(
                        EventColumns.TIE,
                        lit(0L),
                        EventColumns.SETTLED,
                        lit(true),
                        EventColumns.KEEPS,
                        lit(new String[0]),
                        EventColumns.ARRIVED,
                        functions.current_timestamp(),
                        EventColumns.COMMIT,
                        EventColumns.noCommit(),
                        EventColumns.ROW,
                        lit(null)));
        return EventColumns.as(columns, last);
    }

    /** Whether a type 1 table has the columns that tell an old event from a new one. Without them, any event wins. */
    public boolean knowsSequences() {
        try {
            Queries.typeOf(table, cdc().sequence());
            return true;
        } catch (ProblemException e) {
            return cdc().keepsHistory();
        }
    }

    private Column sequence() {
        return !cdc().snapshots() && knowsSequences() ? Queries.expression(cdc().sequence()) : lit(null);
    }

    private static Column lowest(DataType type) {
        if (type instanceof StructType struct) {
            return functions.struct(Stream.of(struct.fields())
                    .map(field -> lit(null).cast(field.dataType()).as(field.name()))
                    .toArray(Column[]::new));
        }
        Object value = type instanceof DecimalType decimal
                ? BigDecimal.ONE
                        .subtract(BigDecimal.TEN.pow(decimal.precision()))
                        .movePointLeft(decimal.scale())
                : type instanceof ByteType
                                || type instanceof ShortType
                                || type instanceof IntegerType
                                || type instanceof LongType
                        ? (Object) (-1L << (Byte.SIZE * type.defaultSize() - 1))
                        : type instanceof NumericType
                                ? "-Infinity"
                                : type instanceof DatetimeType
                                        ? "0001-01-02"
                                        : type instanceof BooleanType ? "false" : "";
        return type instanceof ArrayType
                ? functions.array().cast(type)
                : lit(value).cast(type);
    }

    private CdcDefinition cdc() {
        return node.cdc().orElseThrow();
    }
}
