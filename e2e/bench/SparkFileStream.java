import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/** The peer of file-scale: Spark's own file stream into Delta, tuned as Millrace's session is and given its schema. */
public final class SparkFileStream {
    private SparkFileStream() {}

    /** Takes the landing folder, a folder for the table and checkpoint, and the number of files in a batch. */
    public static void main(String[] arguments) throws Exception {
        System.setProperty("log4j2.configurationFile", "classpath:dev/millrace/cli/log4j2.properties");
        SparkSession spark = SparkSession.builder()
                .master("local[*]")
                .config("spark.ui.enabled", "false")
                .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
                .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
                .config("spark.sql.warehouse.dir", arguments[1] + "/warehouse")
                .config("spark.sql.shuffle.partitions", "2")
                .config("spark.sql.artifact.isolation.enabled", "false")
                .config("spark.sql.codegen.cache.maxEntries", "2000")
                .config("spark.databricks.delta.snapshotPartitions", "1")
                // Otherwise each batch of more than 32 files is listed again by a job with a task for each file.
                .config("spark.sql.sources.parallelPartitionDiscovery.threshold", "1000000")
                // Hadoop's own local file system starts a process for each file whose permissions it touches.
                .config("spark.hadoop.fs.file.impl", "dev.millrace.engine.storage.DiskFileSystem")
                .getOrCreate();
        spark.readStream()
                .schema("id BIGINT, item STRING, price DOUBLE")
                .option("maxFilesPerTrigger", arguments[2])
                .json(arguments[0])
                .writeStream()
                .format("delta")
                .option("checkpointLocation", arguments[1] + "/checkpoint")
                .trigger(Trigger.AvailableNow())
                .start(arguments[1] + "/table")
                .awaitTermination();
        spark.stop();
    }
}
