package dev.millrace.connector.jdbc;

import com.google.common.hash.Hashing;
import dev.millrace.engine.spark.plan.Queries;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Remembers, for each position of the cursor, the rows that were last read there. A read has all of a position's rows or none.
 * A row is kept as a hash of each value, so that it is still known when a column is added or dropped.
 *
 * <p>Each read adds a part, which overrides the earlier ones at its positions. Parts of like size are merged, so there are few.
 */
final class Fingerprints {
    private static final String POSITION = "__millrace_position";
    private static final String GENERATION = "__millrace_generation";
    private static final String NTH = "__millrace_nth";

    /**
     * This is a stored format.
     *
     * @param schema that of every part, as DDL
     * @param parts oldest first
     */
    record Stored(String schema, List<Part> parts) {}

    /** @param rows at most so many */
    record Part(String folder, long generation, long rows) {}

    private final SparkSession spark;
    private final Path folder;
    private final Cursor cursor;
    private final StructType columns;

    Fingerprints(SparkSession spark, Path folder, Cursor cursor, StructType columns) {
        this.spark = spark;
        this.folder = folder;
        this.cursor = cursor;
        this.columns = columns;
    }

    /** Whether they were made of the columns that the table has now. */
    boolean areCurrent(Stored stored) {
        return Set.copyOf(hashNames(StructType.fromDDL(stored.schema())))
                .equals(hashes(columns).keySet());
    }

    /** The fingerprints at the positions of these rows, of which this is the lowest. */
    Dataset<Row> at(Stored stored, Dataset<Row> rows, @Nullable BigDecimal lowest) {
        Column position = functions.col(POSITION);
        Dataset<Row> known = load(stored, stored.parts())
                .filter(lowest == null ? position.isNull() : position.isNull().or(position.geq(cursor.number(lowest))));
        return stored.parts().size() == 1
                ? known
                : newest(known.join(
                        rows.select(cursor.position().as("read")).distinct(),
                        position.eqNullSafe(functions.col("read")),
                        "left_semi"));
    }

    long countAtKnownPositions(Stored stored, Dataset<Row> rows) {
        return rows.select(cursor.position().as(POSITION))
                .join(load(stored, stored.parts()), POSITION, "left_semi")
                .count();
    }

    Dataset<Row> of(Dataset<Row> rows) {
        return marked(rows).drop(rows.columns());
    }

    /** Rows are compared by the columns that both sides have, and equal rows by their count. */
    Dataset<Row> unseen(Dataset<Row> rows, Dataset<Row> known) {
        List<String> shared = Stream.concat(
                        Stream.of(POSITION), hashNames(known.schema()).stream().filter(hashes(columns)::containsKey))
                .toList();
        Column same = Stream.concat(shared.stream(), Stream.of(NTH))
                .map(name -> Queries.column("now", name).eqNullSafe(Queries.column("seen", name)))
                .reduce(Column::and)
                .orElseThrow();
        return numbered(marked(rows), shared)
                .as("now")
                .join(numbered(known, shared).as("seen"), same, "left_anti")
                .select(Stream.of(rows.columns()).map(Queries::column).toArray(Column[]::new));
    }

    /** Writes a part into the folder of that name. Those of other columns are replaced, so the read must then be whole. */
    Stored add(@Nullable Stored before, Dataset<Row> read, long rows, String name) {
        List<Part> parts = new ArrayList<>(before != null && areCurrent(before) ? before.parts() : List.of());
        long generation = parts.isEmpty() ? 0 : parts.get(parts.size() - 1).generation() + 1;
        Dataset<Row> added = of(read).withColumn(GENERATION, functions.lit(generation));
        List<Part> merged = new ArrayList<>();
        long size = rows;
        while (!parts.isEmpty() && parts.get(parts.size() - 1).rows() <= 2 * size) {
            merged.add(0, parts.remove(parts.size() - 1));
            size += merged.get(0).rows();
        }
        parts.add(new Part(name, generation, size));
        Stored after = new Stored(added.schema().toDDL().replace(" NOT NULL", ""), parts);
        (merged.isEmpty() ? added : newest(added.unionByName(load(after, merged))))
                .sortWithinPartitions(POSITION)
                .write()
                .parquet(path(name));
        return after;
    }

    static DataFrameReader parquet(SparkSession spark) {
        return spark.read().option("__globPaths__", false);
    }

    private Dataset<Row> load(Stored stored, List<Part> parts) {
        return parquet(spark)
                .schema(stored.schema())
                .parquet(parts.stream().map(part -> path(part.folder())).toArray(String[]::new));
    }

    private String path(String part) {
        return new Path(folder, part + "/fingerprints").toString();
    }

    private Dataset<Row> marked(Dataset<Row> rows) {
        return rows.withColumn(POSITION, cursor.position()).withColumns(hashes(rows.schema()));
    }

    /** A hash is named after its column and type, since an equal value of another type may have another. */
    private static Map<String, Column> hashes(StructType schema) {
        Map<String, Column> hashes = new LinkedHashMap<>();
        for (StructField field : schema.fields()) {
            DataType type = Cursor.isWhole(field.dataType()) ? DataTypes.LongType : field.dataType();
            Column value = Queries.column(field.name()).cast(type);
            String name = field.name().toLowerCase(Locale.ROOT) + " " + type.sql();
            hashes.put(
                    "__millrace_" + Hashing.farmHashFingerprint64().hashString(name, StandardCharsets.UTF_8),
                    // Spark's hash passes over the NULLs in an array.
                    functions.xxhash64(
                            type instanceof ArrayType ? functions.to_json(value, Map.of("timeZone", "UTC")) : value));
        }
        return hashes;
    }

    private static List<String> hashNames(StructType fingerprints) {
        return Stream.of(fingerprints.fieldNames())
                .filter(name -> !name.equals(POSITION) && !name.equals(GENERATION))
                .toList();
    }

    private static Dataset<Row> newest(Dataset<Row> parts) {
        return parts.withColumn(NTH, functions.max(GENERATION).over(Window.partitionBy(POSITION)))
                .filter(functions.col(NTH).equalTo(functions.col(GENERATION)))
                .drop(NTH);
    }

    private static Dataset<Row> numbered(Dataset<Row> rows, List<String> by) {
        Column[] equal = by.stream().map(Queries::column).toArray(Column[]::new);
        return rows.withColumn(
                NTH, functions.row_number().over(Window.partitionBy(equal).orderBy(equal[0])));
    }
}
