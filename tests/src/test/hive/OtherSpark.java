import java.io.IOException;
import org.apache.spark.sql.SparkSession;

/** Runs each argument as SQL in a Spark that knows nothing of Millrace, and prints the rows as JSON. */
public final class OtherSpark {
    public static void main(String[] statements) throws IOException {
        try (SparkSession spark = SparkSession.builder()
                .master("local[1]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .config("spark.sql.shuffle.partitions", 1)
                .config("spark.databricks.delta.snapshotPartitions", 1)
                .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
                .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
                .enableHiveSupport()
                .getOrCreate()) {
            for (String statement : statements) {
                spark.sql(statement).toJSON().collectAsList().forEach(System.out::println);
            }
        }
    }
}
