package dev.millrace.engine.table.cdc;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.millrace.engine.model.CdcDefinition;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.model.text.Suggestions;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.table.cdc.internal.FeedColumns;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A flow's rows, seen as change events. Making one checks the flow's clauses against their columns. */
public final class ChangeFeed {
    private static final String SEQUENCE = "__millrace_sequence";
    private static final String KIND = "__millrace_kind";
    private static final String COMMIT = FeedColumns.COMMIT_VERSION.column();
    private static final Set<String> RESERVED =
            Set.of("_change_type", "_commit_version", "_commit_timestamp", "__start_at", "__end_at");

    private final CdcDefinition cdc;
    private final Dataset<Row> rows;
    private final StructType kept;
    private final DataType sequenceType;

    public ChangeFeed(CdcDefinition cdc, Dataset<Row> rows) {
        this.cdc = cdc;
        this.rows = rows;
        this.kept = DataTypes.createStructType(Arrays.stream(rows.schema().fields())
                .filter(field ->
                        cdc.columns().has(field.name()) && !field.name().equals(COMMIT))
                .toList());
        this.sequenceType = Queries.typeOf(cdc.snapshots() ? rows.select() : rows, cdc.sequence());
        Stream.of(cdc.where(), cdc.deleteWhen(), cdc.truncateWhen())
                .filter(Objects::nonNull)
                .forEach(sql -> Queries.condition(rows, sql));
        Stream.of(cdc.columns(), cdc.ignoreNulls(), cdc.tracked())
                .filter(Objects::nonNull)
                .forEach(choice -> choice.names().forEach(name -> field(name, choice.place())));
        cdc.keys().forEach(this::checkKey);
        if (!Queries.isOrderable(sequenceType) || sequenceType.equals(DataTypes.NullType)) {
            throw invalid(
                    "A sequence of type " + sequenceType.sql() + " cannot be ordered.",
                    "Order by a number, a time, text or a STRUCT of those.",
                    cdc.sequence().place());
        }
    }

    /** For the query's own columns. {@link EventFilter} then adds a feed's commit to them, which no table keeps. */
    void checkNames() {
        Arrays.stream(rows.columns())
                .filter(name -> cdc.columns().has(name) && RESERVED.contains(name.toLowerCase(Locale.ROOT)))
                .findFirst()
                .ifPresent(name -> {
                    throw invalid(
                            "The table cannot have a column " + name + ": it has its own.",
                            "Leave it out with COLUMNS * EXCEPT, or rename it.",
                            cdc.columns().place());
                });
    }

    public StructType tableColumns() {
        return cdc.keepsHistory()
                ? kept.add(EventColumns.START_AT, sequenceType).add(EventColumns.END_AT, sequenceType)
                : kept;
    }

    /** What remembered events depend on, in words that are stored and so must not change. */
    public String describe() {
        String fields =
                sequenceType instanceof StructType struct ? " and ordered by " + List.of(struct.fieldNames()) : "";
        return "SCD type %d keyed by %s"
                        .formatted(cdc.scdType(), EventColumns.of(cdc).keyNames())
                + fields.toLowerCase(Locale.ROOT);
    }

    /**
     * The events, in the columns of {@link EventColumns}.
     *
     * @param align gives rows the columns and types of a schema
     */
    public Dataset<Row> events(StructType table, BiFunction<Dataset<Row>, StructType, Dataset<Row>> align) {
        StructType values = EventColumns.values(table);
        DataType stored = cdc.keepsHistory()
                ? Queries.field(table, EventColumns.START_AT).orElseThrow().dataType()
                : sequenceType;
        Stream<Column> given = Arrays.stream(kept.fieldNames()).map(Queries::column);
        Column commit = Queries.field(rows.schema(), COMMIT)
                .map(field -> col(COMMIT).cast(DataTypes.StringType).try_cast(DataTypes.LongType))
                .orElse(EventColumns.noCommit());
        Stream<Column> more =
                Stream.of(Queries.expression(cdc.sequence()).as(SEQUENCE), kind().as(KIND), commit.as(COMMIT));
        Dataset<Row> aligned = align.apply(
                rows.select(Stream.concat(given, more).toArray(Column[]::new)),
                values.add(SEQUENCE, stored).add(KIND, DataTypes.IntegerType).add(COMMIT, DataTypes.LongType));
        Column row = when(col(KIND).equalTo(EventColumns.UPSERT), EventColumns.struct(values));
        String[] keeps = Arrays.stream(values.fieldNames())
                .filter(name -> cdc.ignoreNulls() != null && cdc.ignoreNulls().has(name))
                .map(name -> name.toLowerCase(Locale.ROOT))
                .toArray(String[]::new);
        List<Column> columns = new ArrayList<>(EventColumns.of(cdc).keysOfRow());
        columns.addAll(List.of(
                checkedSequence(stored).as(EventColumns.SEQUENCE),
                col(KIND).as(EventColumns.KIND),
                EventColumns.hash(row).as(EventColumns.TIE),
                lit(false).as(EventColumns.SETTLED),
                lit(null).cast(stored).as(EventColumns.START),
                lit(keeps).as(EventColumns.KEEPS),
                functions.current_timestamp().as(EventColumns.ARRIVED),
                row.as(EventColumns.ROW),
                col(COMMIT).as(EventColumns.COMMIT)));
        return aligned.select(columns.toArray(Column[]::new));
    }

    Column kind() {
        return when(condition(cdc.truncateWhen()), EventColumns.TRUNCATE)
                .when(condition(cdc.deleteWhen()), EventColumns.DELETE)
                .otherwise(EventColumns.UPSERT);
    }

    private Column checkedSequence(DataType type) {
        Column missing = type instanceof StructType struct
                ? Arrays.stream(struct.fieldNames())
                        .map(name -> col(SEQUENCE).getField(name).isNull())
                        .reduce(lit(true), Column::and)
                : col(SEQUENCE).isNull();
        Problem problem = new Problem(
                Reason.InvalidEvent,
                "A change event has a NULL sequence, so nothing of its batch was applied.",
                "Drop or quarantine such events with an expectation on the table, or give them a sequence with coalesce.",
                cdc.sequence().place());
        Column key = EventColumns.asJson(cdc.keys().stream().map(Queries::column));
        return when(missing, EventColumns.refuse(problem, functions.concat(lit("Its key: "), key), type))
                .otherwise(col(SEQUENCE));
    }

    private static Column condition(@Nullable Snippet sql) {
        return sql == null ? lit(false) : Queries.expression(sql);
    }

    private void checkKey(String name) {
        StructField key = field(name, cdc.keysPlace());
        if (!cdc.columns().has(name)) {
            throw invalid(
                    "The key " + name + " is not among the table's columns.",
                    "Keep it in COLUMNS.",
                    cdc.columns().place());
        } else if (!Queries.isOrderable(key.dataType())) {
            throw invalid(
                    "The key %s, of type %s, cannot be compared."
                            .formatted(name, key.dataType().sql()),
                    "Cast it to a string.",
                    cdc.keysPlace());
        }
    }

    private StructField field(String name, Place place) {
        return Queries.field(rows.schema(), name)
                .orElseThrow(() -> invalid(
                        "The change events have no column " + name + ".",
                        Suggestions.orElse(
                                name, List.of(rows.columns()), "They have " + String.join(", ", rows.columns()) + "."),
                        place));
    }

    private static ProblemException invalid(String message, String remedy, Place place) {
        return new ProblemException(new Problem(Reason.InvalidQuery, message, remedy, place));
    }
}
