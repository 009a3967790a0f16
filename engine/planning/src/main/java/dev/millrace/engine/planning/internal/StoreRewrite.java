package dev.millrace.engine.planning.internal;

import dev.millrace.engine.spark.plan.Types;
import dev.millrace.engine.storage.StateFiles;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.io.CompressionCodec$;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Tuple2;

/** Writes the rows of one state store again with other columns, as snapshot files of Spark's default provider. */
final class StoreRewrite {
    /** @param name empty for an operator's only store. A join has four. */
    record Store(int operator, String name, int partitions) implements Serializable {
        Path folder(Path state, int partition) {
            return new Path(state, operator + "/" + partition + "/" + name);
        }
    }

    private final Store store;
    private final StoreSchema stored;
    private final StoreSchema wanted;

    StoreRewrite(Store store, StoreSchema stored, StoreSchema wanted) {
        this.store = store;
        this.stored = stored;
        this.wanted = wanted;
    }

    /** Spark knows the columns by position, so their names may change. */
    boolean isNeeded() {
        return !alike(stored.key(), wanted.key()) || !alike(stored.value(), wanted.value());
    }

    private static boolean alike(StructType one, StructType other) {
        return org.apache.spark.sql.types.DataType.equalsStructurally(one, other, true);
    }

    /**
     * Throws {@link Types.Conflict} if a row would get a value that it did not have.
     *
     * @param gained for each wanted value of a join, and otherwise for each key, whether it is NULL for all stored rows
     */
    void run(SparkSession spark, Path checkpoint, long batch, Path state, List<Boolean> gained) {
        boolean joins = !store.name().isEmpty();
        List<Integer> keys = positions(stored.key(), wanted.key(), joins ? List.of() : gained);
        if (keys.stream().filter(old -> old >= 0).count() < stored.key().size()) {
            throw new Types.Conflict(
                    "list of its keys", stored.key().sql(), wanted.key().sql());
        }
        var reader = spark.read().format("statestore").option("batchId", batch).option("operatorId", store.operator());
        Dataset<Row> rows = (joins ? reader.option("storeName", store.name()) : reader)
                .load(checkpoint.toString())
                .select(
                        pick("key", stored.key(), wanted.key(), keys),
                        joins
                                ? pick(
                                        "value",
                                        stored.value(),
                                        wanted.value(),
                                        positions(stored.value(), wanted.value(), gained))
                                : buffers(),
                        functions.col("partition_id"))
                .to(new StructType()
                        .add("key", numbered(wanted.key()))
                        .add("value", numbered(wanted.value()))
                        .add("partition_id", DataTypes.IntegerType));
        write(rows.select(partition(), functions.col("key"), functions.col("value")), state, batch + 1);
        wanted.write(new StateFiles(spark.sessionState().newHadoopConf()), store.folder(state, 0));
    }

    /** Where Spark sends the row. A hash depends on the type, and the index that a join adds to its keys is no part of it. */
    private Column partition() {
        if (alike(stored.key(), wanted.key())) {
            return functions.col("partition_id");
        }
        Column[] keys = IntStream.range(0, wanted.key().size() - (store.name().endsWith("WithIndexToValue") ? 1 : 0))
                .mapToObj(i -> functions.col("key.c" + i))
                .toArray(Column[]::new);
        return functions.pmod(functions.hash(keys), functions.lit(store.partitions()));
    }

    /** For each wanted column its stored position, or -1. They are matched by name, and those of one name in their order. */
    private static List<Integer> positions(StructType from, StructType to, List<Boolean> gained) {
        if (alike(from, to)) {
            return IntStream.range(0, to.size()).boxed().toList();
        }
        List<Integer> positions = new ArrayList<>();
        for (StructField field : to.fields()) {
            List<Integer> old = named(from, field.name());
            List<Integer> kept = new ArrayList<>(named(to, field.name()));
            if (kept.size() > old.size()) {
                kept.removeIf(i -> i < gained.size() && gained.get(i) && to.fields()[i].nullable());
            }
            if (kept.size() != old.size()) {
                throw new Types.Conflict(field.name(), "not kept", "kept");
            }
            int rank = kept.indexOf(positions.size());
            if (rank >= 0) {
                requireHolds(from.fields()[old.get(rank)], field);
            }
            positions.add(rank < 0 ? -1 : old.get(rank));
        }
        return positions;
    }

    private static List<Integer> named(StructType columns, String name) {
        return IntStream.range(0, columns.size())
                .filter(i -> columns.fields()[i].name().equalsIgnoreCase(name))
                .boxed()
                .toList();
    }

    /** The stored key or value in the wanted columns. A cast of a struct goes by position. */
    private static Column pick(String part, StructType from, StructType to, List<Integer> positions) {
        if (alike(from, to)) {
            return functions.col(part).cast(numbered(to)).as(part);
        }
        Column old = functions.col(part).cast(numbered(from));
        Column[] fields = IntStream.range(0, to.size())
                .mapToObj(i -> (positions.get(i) < 0
                                ? functions.lit(null).cast(to.fields()[i].dataType())
                                : old.getField("c" + positions.get(i)))
                        .as("c" + i))
                .toArray(Column[]::new);
        return functions.struct(fields).as(part);
    }

    /** What an aggregate's functions keep, in their order. A sum that becomes a DECIMAL says in a flag what NULL has said. */
    private Column buffers() {
        Column old = functions.col("value").cast(numbered(stored.value()));
        StructField[] from = stored.value().fields();
        StructField[] to = wanted.value().fields();
        List<Column> fields = new ArrayList<>();
        for (int i = 0; i < from.length && fields.size() < to.length; i++) {
            requireHolds(from[i], to[fields.size()]);
            Column value = old.getField("c" + i);
            if (isEmptyFlag(to, fields.size() + 1) && !isEmptyFlag(from, i + 1)) {
                fields.add(functions.coalesce(value, functions.lit(0)).as("c" + fields.size()));
                fields.add(value.isNull().as("c" + fields.size()));
            } else {
                fields.add(value.as("c" + fields.size()));
            }
        }
        if (fields.size() != to.length || from.length > to.length) {
            throw new Types.Conflict(
                    "list of its values", stored.value().sql(), wanted.value().sql());
        }
        return functions.struct(fields.toArray(Column[]::new)).as("value");
    }

    private static boolean isEmptyFlag(StructField[] buffers, int position) {
        return position < buffers.length && buffers[position].name().equals("isEmpty");
    }

    /** A store may have two columns of one name. */
    private static StructType numbered(StructType columns) {
        StructType numbered = new StructType();
        for (StructField field : columns.fields()) {
            numbered = numbered.add("c" + numbered.size(), field.dataType());
        }
        return Types.bare(numbered);
    }

    private static void requireHolds(StructField old, StructField now) {
        StructType wanted = Types.bare(new StructType().add(now));
        StructType merged = Types.merge(wanted, Types.bare(new StructType().add(now.name(), old.dataType())));
        if (!Types.leaves(merged).entrySet().containsAll(Types.leaves(wanted).entrySet())) {
            throw new Types.Conflict(
                    now.name(), old.dataType().sql(), now.dataType().sql());
        }
    }

    private void write(Dataset<Row> rows, Path state, long version) {
        var hadoop =
                new SerializableConfiguration(rows.sparkSession().sessionState().newHadoopConf());
        String codec = rows.sparkSession().sessionState().conf().stateStoreCompressionCodec();
        StructType key = numbered(wanted.key());
        StructType value = numbered(wanted.value());
        Store own = store;
        rows.queryExecution()
                .toRdd()
                .toJavaRDD()
                .mapPartitionsToPair(part -> encode(part, key, value))
                .partitionBy(new HashPartitioner(store.partitions()))
                .values()
                .foreachPartition(entries -> SnapshotFile.write(
                        new StateFiles(hadoop.value()),
                        new Path(own.folder(state, TaskContext.getPartitionId()), version + ".snapshot"),
                        CompressionCodec$.MODULE$.createCodec(SparkEnv.get().conf(), codec),
                        entries));
    }

    private static Iterator<Tuple2<Integer, byte[][]>> encode(
            Iterator<InternalRow> rows, StructType key, StructType value) {
        UnsafeProjection keys = UnsafeProjection.create(key);
        UnsafeProjection values = UnsafeProjection.create(value);
        return com.google.common.collect.Iterators.transform(
                rows,
                row -> new Tuple2<>(row.getInt(0), new byte[][] {
                    bytes(keys.apply(row.getStruct(1, key.size()))), bytes(values.apply(row.getStruct(2, value.size())))
                }));
    }

    private static byte[] bytes(UnsafeRow row) {
        return row.copy().getBytes();
    }
}
