package dev.millrace.runner.cdc;

import static dev.millrace.runner.cdc.Events.KEEPS;
import static dev.millrace.runner.cdc.Events.KIND;
import static dev.millrace.runner.cdc.Events.ROW;
import static dev.millrace.runner.cdc.Events.SEQUENCE;
import static dev.millrace.runner.cdc.Events.SETTLED;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.millrace.runner.definition.CdcDefinition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Plays each key's events in sequence order. The result depends on the set of events alone, which is why the order of
 * arrival cannot matter.
 *
 * <p>With the events (10 free), (30 free) and (40 delete), a key has one version, free from 10 to 40: the event at 30
 * changes nothing. It is remembered all the same, because a late (20 pro) makes it the start of a third version.
 *
 * @param latestOnly whether a key's last event alone decides its row, as for type 1 where no NULL is ignored
 */
record Replay(CdcDefinition cdc, boolean latestOnly) {
    /** Whether the event is not in the state as it stands here. Of two equal events, the stored one is kept. */
    static final String UNSTORED = "unstored";
    /** Whether the key has no row after the event. */
    static final String GONE = "gone";
    /** The key's row after the event. */
    static final String RESULT = "result";
    /** Where the version that the event belongs to began. */
    static final String SINCE = "since";

    private static final String CUT = "cut";
    private static final String BEGINS = "begins";

    Events events() {
        return Events.of(cdc);
    }

    WindowSpec inOrder() {
        return Window.partitionBy(events().keyColumns()).orderBy(col(SEQUENCE));
    }

    /** The events that count, with {@link #GONE}, {@link #RESULT} and {@link #SINCE}. */
    Dataset<Row> play(Dataset<Row> keyed, Dataset<Row> truncates) {
        Dataset<Row> counted = counted(keyed);
        Column deleted = col(KIND).equalTo(Events.DELETE);
        Dataset<Row> marked = cdc.keepsHistory()
                ? counted.withColumn(GONE, deleted)
                : counted.crossJoin(functions.broadcast(
                                truncates.agg(functions.max(SEQUENCE).as(CUT))))
                        .withColumn(GONE, deleted.or(col(SEQUENCE).lt(col(CUT)).eqNullSafe(true)))
                        .drop(CUT);
        Dataset<Row> filled = latestOnly ? marked.withColumn(RESULT, col(ROW)) : fill(marked);
        return cdc.keepsHistory() ? versions(filled) : filled.withColumn(SINCE, col(Events.START));
    }

    /** The table's rows for these played events: ROW, and for type 2 its two times and whether a delete ends it. */
    Dataset<Row> rows(Dataset<Row> played) {
        Column next = functions
                .lead(functions.struct(col(SEQUENCE), col(SINCE), col(GONE)), 1)
                .over(inOrder());
        Column last = col("next").isNull();
        Column ends = last.or(col("next." + GONE)).or(col("next." + SINCE).notEqual(col(SINCE)));
        List<Column> columns = new ArrayList<>(List.of(events().keyColumns()));
        columns.addAll(List.of(
                col(RESULT).as(ROW),
                col(SINCE).as(Events.START_AT),
                col("next." + SEQUENCE).as(Events.END_AT),
                col("next." + GONE).as(GONE)));
        return played.withColumn("next", next)
                .filter(functions.not(col(GONE)).and(col(RESULT).isNotNull()).and(cdc.keepsHistory() ? ends : last))
                .select(columns.toArray(Column[]::new));
    }

    /** One event for each key and sequence, and none before a settled one. An upsert beats a delete, and a settled event that has been given its row beats the copy without. */
    private Dataset<Row> counted(Dataset<Row> keyed) {
        WindowSpec byKey = Window.partitionBy(events().keyColumns());
        List<Column> order = new ArrayList<>(List.of(
                col(SEQUENCE), col(KIND).desc(), col(Events.TIE), col(UNSTORED).desc(), col(ROW).isNotNull()));
        if (!latestOnly) {
            order.add(1, col(SETTLED));
        }
        WindowSpec ranked = byKey.orderBy(order.toArray(Column[]::new));
        Column next = functions.lead(col(SEQUENCE), 1).over(ranked);
        Column horizon = functions
                .max(when(col(SETTLED), col(SEQUENCE)))
                .over(ranked.rowsBetween(Window.unboundedPreceding(), Window.unboundedFollowing()));
        Column counts = latestOnly
                ? next.isNull()
                : functions.not(next.eqNullSafe(col(SEQUENCE))
                        .or(col(SEQUENCE).lt(horizon).eqNullSafe(true)));
        return keyed.withColumn("counts", counts).filter(col("counts")).drop("counts");
    }

    private Dataset<Row> fill(Dataset<Row> events) {
        StructType values = (StructType) events.schema().apply(ROW).dataType();
        Column[] columns = Arrays.stream(values.fields())
                .map(field -> {
                    Column keeps =
                            functions.array_contains(col(KEEPS), field.name().toLowerCase(Locale.ROOT));
                    return filled(
                                    col(ROW).getField(field.name()),
                                    field.dataType(),
                                    keeps.and(functions.not(col(GONE))))
                            .as(field.name());
                })
                .toArray(Column[]::new);
        return events.withColumn(RESULT, when(col(ROW).isNotNull(), functions.struct(columns)));
    }

    /** The value of the last event that set it. One after which the key is gone sets it to NULL. */
    private Column filled(Column value, DataType type, Column keeps) {
        Column sets = value.isNotNull().or(functions.not(keeps));
        Column set = functions.struct(when(functions.not(col(GONE)), value).as("value"));
        Column last = functions.last(when(sets, set), true).over(soFar()).getField("value");
        if (!(type instanceof StructType struct)) {
            return last;
        }
        Column[] fields = Arrays.stream(struct.fields())
                .map(field -> filled(value.getField(field.name()), field.dataType(), keeps)
                        .as(field.name()))
                .toArray(Column[]::new);
        return when(last.isNotNull(), functions.struct(fields));
    }

    private Dataset<Row> versions(Dataset<Row> events) {
        StructType values = (StructType) events.schema().apply(RESULT).dataType();
        Column[] tracked = Stream.concat(
                        Stream.of(col(GONE).or(col(RESULT).isNull())),
                        Arrays.stream(values.fields())
                                .filter(field -> cdc.tracked().has(field.name()))
                                .map(field -> Events.comparable(col(RESULT).getField(field.name()), field.dataType())))
                .toArray(Column[]::new);
        Column now = functions.struct(tracked);
        Column start = when(col(BEGINS), functions.coalesce(col(Events.START), col(SEQUENCE)));
        return events.withColumn(
                        BEGINS,
                        functions.not(now.eqNullSafe(functions.lag(now, 1).over(inOrder()))))
                .withColumn(SINCE, functions.last(start, true).over(soFar()))
                .drop(BEGINS);
    }

    private WindowSpec soFar() {
        return inOrder().rowsBetween(Window.unboundedPreceding(), Window.currentRow());
    }

    /** The state as this replay reads it. Where only the latest event matters, the table has its row. */
    Dataset<Row> stored(Dataset<Row> state) {
        Dataset<Row> read = latestOnly
                ? state.withColumn(SETTLED, lit(true))
                        .withColumn(
                                ROW, lit(null).cast(state.schema().apply(ROW).dataType()))
                : state;
        return read.withColumn(UNSTORED, lit(false));
    }
}
