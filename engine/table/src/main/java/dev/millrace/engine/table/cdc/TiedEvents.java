package dev.millrace.engine.table.cdc;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;

import com.google.common.collect.ObjectArrays;
import dev.millrace.engine.model.CdcDefinition;
import dev.millrace.engine.spark.plan.Queries;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The events that have lost a tie, as users see them: the table's columns, and two more. */
public final class TiedEvents {
    public static final String SEQUENCE = "__SEQUENCE";

    private static final String IS_DELETE = "__IS_DELETE";

    private TiedEvents() {}

    static Dataset<Row> of(CdcDefinition flow, Dataset<Row> ranked) {
        EventColumns events = EventColumns.of(flow);
        StructType values = (StructType) ranked.schema().apply(EventColumns.ROW).dataType();
        Stream<Column> own = Arrays.stream(values.fieldNames()).map(name -> {
            int key = events.keyNames().indexOf(name.toLowerCase(Locale.ROOT));
            return (key < 0
                            ? col(EventColumns.ROW).getField(name)
                            : col(events.keys().get(key)))
                    .as(name);
        });
        Stream<Column> more = Stream.of(
                col(EventColumns.SEQUENCE).as(SEQUENCE),
                col(EventColumns.KIND).equalTo(EventColumns.DELETE).as(IS_DELETE));
        return ranked.filter(col(EventRanking.LOST))
                .dropDuplicates(ObjectArrays.concat(
                        events.keys().toArray(String[]::new),
                        List.of(EventColumns.SEQUENCE, EventColumns.KIND, EventColumns.TIE)
                                .toArray(String[]::new),
                        String.class))
                .select(Stream.concat(own, more).toArray(Column[]::new));
    }

    /** A loser stays one, though the event that it lost to may have expired. */
    public static Dataset<Row> withoutLosers(CdcDefinition flow, Dataset<Row> incoming, Dataset<Row> kept) {
        EventColumns events = EventColumns.of(flow);
        StructType values =
                DataTypes.createStructType(Arrays.stream(kept.schema().fields())
                        .filter(field -> !List.of(SEQUENCE, IS_DELETE).contains(field.name()))
                        .toList());
        Stream<Column> more = Stream.of(
                col(SEQUENCE),
                EventColumns.hash(when(not(col(IS_DELETE)), EventColumns.struct(values)))
                        .as(EventColumns.TIE));
        Dataset<Row> losers =
                kept.select(Stream.concat(events.keysOfRow().stream(), more).toArray(Column[]::new));
        Column same = events.sameKey("e", "l")
                .and(col("e." + EventColumns.SEQUENCE).equalTo(col("l." + SEQUENCE)))
                .and(col("e." + EventColumns.TIE).equalTo(col("l." + EventColumns.TIE)))
                .and(EventColumns.isKeyed());
        return incoming.as("e").join(losers.as("l"), same, "left_anti");
    }

    /** The losers that are not kept yet. Both have the same columns. */
    public static Dataset<Row> notAmong(Dataset<Row> losers, Dataset<Row> kept) {
        Column same = Arrays.stream(kept.schema().fields())
                .map(field -> EventColumns.comparable(Queries.column("l", field.name()), field.dataType())
                        .eqNullSafe(EventColumns.comparable(Queries.column("k", field.name()), field.dataType())))
                .reduce(lit(true), Column::and);
        return losers.as("l").join(kept.as("k"), same, "left_anti");
    }
}
