package dev.millrace.runner.cdc;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;

import com.google.common.collect.ObjectArrays;
import dev.millrace.runner.definition.CdcDefinition;
import dev.millrace.runner.spark.plan.Queries;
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
public final class Ties {
    public static final String SEQUENCE = "__SEQUENCE";

    private static final String IS_DELETE = "__IS_DELETE";

    private Ties() {}

    static Dataset<Row> of(CdcDefinition flow, Dataset<Row> ranked) {
        Events events = Events.of(flow);
        StructType values = (StructType) ranked.schema().apply(Events.ROW).dataType();
        Stream<Column> own = Arrays.stream(values.fieldNames()).map(name -> {
            int key = events.keyNames().indexOf(name.toLowerCase(Locale.ROOT));
            return (key < 0 ? col(Events.ROW).getField(name) : col(events.keys().get(key))).as(name);
        });
        Stream<Column> more = Stream.of(
                col(Events.SEQUENCE).as(SEQUENCE),
                col(Events.KIND).equalTo(Events.DELETE).as(IS_DELETE));
        return ranked.filter(col(Ranking.LOST))
                .dropDuplicates(ObjectArrays.concat(
                        events.keys().toArray(String[]::new),
                        List.of(Events.SEQUENCE, Events.KIND, Events.TIE).toArray(String[]::new),
                        String.class))
                .select(Stream.concat(own, more).toArray(Column[]::new));
    }

    /** A loser stays one, though the event that it lost to may have expired. */
    public static Dataset<Row> withoutLosers(CdcDefinition flow, Dataset<Row> incoming, Dataset<Row> kept) {
        Events events = Events.of(flow);
        StructType values =
                DataTypes.createStructType(Arrays.stream(kept.schema().fields())
                        .filter(field -> !List.of(SEQUENCE, IS_DELETE).contains(field.name()))
                        .toList());
        Stream<Column> more = Stream.of(
                col(SEQUENCE),
                Events.hash(when(not(col(IS_DELETE)), Events.struct(values))).as(Events.TIE));
        Dataset<Row> losers =
                kept.select(Stream.concat(events.keysOfRow().stream(), more).toArray(Column[]::new));
        Column same = events.sameKey("e", "l")
                .and(col("e." + Events.SEQUENCE).equalTo(col("l." + SEQUENCE)))
                .and(col("e." + Events.TIE).equalTo(col("l." + Events.TIE)))
                .and(Events.isKeyed());
        return incoming.as("e").join(losers.as("l"), same, "left_anti");
    }

    /** The losers that are not kept yet. Both have the same columns. */
    public static Dataset<Row> notAmong(Dataset<Row> losers, Dataset<Row> kept) {
        Column same = Arrays.stream(kept.schema().fields())
                .map(field -> Events.comparable(Queries.column("l", field.name()), field.dataType())
                        .eqNullSafe(Events.comparable(Queries.column("k", field.name()), field.dataType())))
                .reduce(lit(true), Column::and);
        return losers.as("l").join(kept.as("k"), same, "left_anti");
    }
}
