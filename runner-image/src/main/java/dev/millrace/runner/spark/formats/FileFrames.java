package dev.millrace.runner.spark.formats;

import dev.millrace.runner.spark.Scala;
import dev.millrace.runner.spark.plan.Queries;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation$;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Makes Datasets of files. Each is a single relation, so that {@code _metadata} resolves as it does on Spark's own. */
public final class FileFrames {
    private FileFrames() {}

    /** Hadoop's settings with the session's on top. */
    public static Configuration hadoop(SparkSession spark) {
        return spark.sessionState().newHadoopConf();
    }

    public static Dataset<Row> batch(SparkSession spark, Scan scan) {
        return scan(spark, scan, false);
    }

    /** The files behind a relation that {@link #batch} has made. */
    public static Optional<Scan> scanOf(FileIndex index) {
        return index instanceof ScanIndex own ? Optional.of(own.scan()) : Optional.empty();
    }

    /** The files as one batch of a stream. */
    public static Dataset<Row> streamed(SparkSession spark, Scan scan) {
        return scan(spark, scan, true);
    }

    private static Dataset<Row> scan(SparkSession spark, Scan scan, boolean streaming) {
        // Spark would skip a file on any exception, even one that says that an option is wrong.
        var options = Scala.scalaMap(Map.of("ignoreCorruptFiles", "false", "ignoreMissingFiles", "false"));
        var relation = new HadoopFsRelation(
                new ScanIndex(scan),
                new StructType(),
                scan.schema(),
                Option.empty(),
                new ScanFormat(scan),
                options,
                spark);
        return Queries.ofRows(spark, LogicalRelation$.MODULE$.apply(relation, streaming));
    }
}
