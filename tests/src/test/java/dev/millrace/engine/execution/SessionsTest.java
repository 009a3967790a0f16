package dev.millrace.engine.execution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.spark.SparkSettings;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How many partitions a shuffle gets. */
class SessionsTest {
    private static final int CORES = Math.max(2, Runtime.getRuntime().availableProcessors());

    private final SparkSession spark = Sessions.start(Map.of()).newSession();

    @Test
    void aBatchGetsPartitionsByItsSize() {
        assertThat(partitions(100)).isEqualTo(1);

        spark.conf().set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "1k");
        spark.conf().set("spark.sql.adaptive.coalescePartitions.minPartitionSize", "1k");
        assertThat(partitions(10_000L * CORES)).isGreaterThan(4 * CORES);

        SparkSettings.forSession(Map.of("spark.sql.shuffle.partitions", "3")).forEach(spark.conf()::set);
        assertThat(partitions(10_000L * CORES)).isEqualTo(3);
    }

    @Test
    void aStatefulStreamGetsOneForEachCore(@TempDir Path folder) throws Exception {
        spark.range(9).write().parquet(folder + "/rows");
        VoidFunction2<Dataset<Row>, Long> sink = (rows, id) -> rows.collectAsList();
        var query = spark.readStream()
                .schema("id BIGINT")
                .parquet(folder + "/rows")
                .dropDuplicates("id")
                .writeStream()
                .option("checkpointLocation", folder + "/checkpoint")
                .trigger(Trigger.AvailableNow())
                .foreachBatch(sink)
                .start();
        query.awaitTermination();

        assertThat(query.lastProgress().stateOperators()[0].numShufflePartitions())
                .isEqualTo(CORES);
    }

    private int partitions(long rows) {
        return spark.range(rows)
                .selectExpr("xxhash64(id) AS key")
                .groupBy("key")
                .count()
                .rdd()
                .getNumPartitions();
    }
}
