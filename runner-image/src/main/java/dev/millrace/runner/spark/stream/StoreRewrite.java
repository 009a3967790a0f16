package dev.millrace.runner.spark.stream;

import dev.millrace.runner.spark.plan.Types;
import dev.millrace.runner.storage.StateFiles;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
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
    private final Set<String> gained;

    /** @param gained the columns that the sources did not have while the stored rows came */
    StoreRewrite(Store store, StoreSchema stored, StoreSchema wanted, Set<String> gained) {
        this.store = store;
        this.stored = stored;
        this.wanted = wanted;
        this.gained = gained;
    }

    /** Spark knows the columns by position, so their names may change. */
    boolean isNeeded() {
        return !alike(stored.key(), wanted.key()) || !alike(stored.value(), wanted.value());
    }

    private static boolean alike(StructType one, StructType other) {
        return org.apache.spark.sql.types.DataType.equalsStructurally(one, other, true);
    }

    /** Throws {@link Types.Conflict} if a row would get a value that it did not have. */
    void run(SparkSession spark, Path checkpoint, long batch, Path state) {
        boolean rekeys = !alike(stored.key(), wanted.key());
        if (rekeys
                ? !store.name().isEmpty() || !alike(stored.value(), wanted.value())
                : store.name().isEmpty()) {
            throw new Types.Conflict(
                    "of its keys and values", stored.key().sql(), wanted.key().sql());
        }
        var reader = spark.read().format("statestore").option("batchId", batch).option("operatorId", store.operator());
        Dataset<Row> rows = (store.name().isEmpty() ? reader : reader.option("storeName", store.name()))
                .load(checkpoint.toString());
        Dataset<Row> changed = rekeys
                ? conform(rows, "key", "value", stored.key(), wanted.key())
                : conform(rows, "value", "key", stored.value(), wanted.value());
        // As Spark sends a row to its partition, a struct has the hash of its fields.
        Column partition = rekeys
                ? functions.pmod(functions.hash(functions.col("key")), functions.lit(store.partitions()))
                : functions.col("partition_id");
        write(changed.select(partition, functions.col("key"), functions.col("value")), state, batch + 1);
        wanted.write(new StateFiles(spark.sessionState().newHadoopConf()), store.folder(state, 0));
    }

    /** Columns are matched by name, and those of one name in their order. */
    private Dataset<Row> conform(Dataset<Row> rows, String part, String other, StructType from, StructType to) {
        List<String> left = new ArrayList<>(Arrays.stream(from.fieldNames())
                .map(name -> name.toLowerCase(Locale.ROOT))
                .toList());
        List<Column> fields = new ArrayList<>();
        StructType target = new StructType();
        for (StructField field : to.fields()) {
            int old = left.indexOf(field.name().toLowerCase(Locale.ROOT));
            if (old >= 0) {
                left.set(old, "");
                requireHolds(from.fields()[old], field);
            } else if (!field.nullable() || !gained.contains(field.name().toLowerCase(Locale.ROOT))) {
                throw new Types.Conflict(field.name(), "not kept", "kept");
            }
            String name = "c" + fields.size();
            fields.add(
                    (old >= 0 ? functions.col("c" + old) : functions.lit(null).cast(field.dataType())).as(name));
            target = target.add(name, field.dataType());
        }
        StructType result = new StructType()
                .add(part, target)
                .add(rows.schema().apply(other))
                .add("partition_id", DataTypes.IntegerType);
        String[] names = IntStream.range(0, from.size() + 2)
                .mapToObj(i -> i < from.size() ? "c" + i : i == from.size() ? other : "partition_id")
                .toArray(String[]::new);
        return rows.select(part + ".*", other, "partition_id")
                .toDF(names)
                .withColumn(part, functions.struct(fields.toArray(Column[]::new)))
                .to(Types.bare(result));
    }

    private static void requireHolds(StructField old, StructField now) {
        StructType wanted = Types.bare(new StructType().add(now));
        StructType merged = Types.merge(wanted, Types.bare(new StructType().add(old)));
        if (!Types.leaves(merged).entrySet().containsAll(Types.leaves(wanted).entrySet())) {
            throw new Types.Conflict(
                    now.name(), old.dataType().sql(), now.dataType().sql());
        }
    }

    private void write(Dataset<Row> rows, Path state, long version) {
        var hadoop =
                new SerializableConfiguration(rows.sparkSession().sessionState().newHadoopConf());
        String codec = rows.sparkSession().sessionState().conf().stateStoreCompressionCodec();
        StructType key = Types.bare(wanted.key());
        StructType value = Types.bare(wanted.value());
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
