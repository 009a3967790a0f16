package dev.millrace.runner.files;

import java.util.function.LongPredicate;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Opens the reads of files in one update. */
public final class FileInputs {

    /** Writes nothing: a stream writes to {@code state} only once it runs. */
    public Dataset<Row> open(SparkSession spark, FileRead read, @Nullable Path state) {
        String format = read.options().getOrDefault("format", "json");
        Dataset<Row> batch = spark.read().format(format).options(read.options()).load(read.path());
        return read.streaming()
                ? spark.readStream().format(format).options(read.options()).schema(batch.schema()).load(read.path())
                : batch;
    }

    /** For a stream that will run. {@code written} says whether the target table has committed a batch id. */
    public Dataset<Row> open(SparkSession spark, FileRead read, Path state, LongPredicate written) {
        return open(spark, read, state);
    }
}
