package dev.millrace.runner.driver;

import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/**
 * Makes Spark and Delta load the classes that an update needs, so that the image's build can archive them. It uses no
 * other class of Millrace: the archive is then rebuilt only when a dependency changes.
 */
public final class WarmUp {
    private WarmUp() {}

    /** The one argument is an empty folder to write in. */
    public static void main(String[] args) throws StreamingQueryException, TimeoutException {
        String folder = args[0];
        SparkSession spark = SparkSession.builder()
                .master("local[1]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .config("spark.authenticate", true)
                .config("spark.sql.warehouse.dir", folder + "/warehouse")
                .config("spark.sql.shuffle.partitions", 2)
                .config("spark.sql.artifact.isolation.enabled", false)
                .config("spark.databricks.delta.snapshotPartitions", 1)
                .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
                .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
                .getOrCreate();
        Dataset<Row> rows = spark.sql("SELECT id, CAST(id / 3 AS DECIMAL(9, 2)) AS x, now() AS t FROM range(9)");
        rows.write().json(folder + "/json");
        rows.write().option("header", true).csv(folder + "/csv");
        spark.read().json(folder + "/json").write().format("delta").save(folder + "/bronze");
        VoidFunction2<Dataset<Row>, Long> append = (batch, id) ->
                batch.where("x > 0").write().format("delta").mode("append").save(folder + "/silver");
        spark.readStream()
                .format("delta")
                .load(folder + "/bronze")
                .writeStream()
                .option("checkpointLocation", folder + "/checkpoint")
                .trigger(Trigger.AvailableNow())
                .foreachBatch(append)
                .start()
                .awaitTermination();
        Dataset<Row> csv = spark.read()
                .options(Map.of("header", "true", "inferSchema", "true"))
                .csv(folder + "/csv");
        spark.read()
                .format("delta")
                .load(folder + "/silver")
                .join(csv.select("id"), "id")
                .groupBy("id")
                .sum("x")
                .toDF("id", "x")
                .write()
                .format("delta")
                .mode("overwrite")
                .save(folder + "/silver");
        spark.stop();
    }
}
