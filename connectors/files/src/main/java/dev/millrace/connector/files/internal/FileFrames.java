package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Queries;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation$;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Makes Datasets of files. Each is a single relation, so that {@code _metadata} resolves as it does on Spark's own. */
public final class FileFrames {
    private FileFrames() {}

    public static Dataset<Row> batch(SparkSession spark, Scan scan) {
        return scan(spark, scan, false);
    }

    /** The files behind the relations in a query that {@link #batch} has made. */
    public static List<LandedFile> filesOf(Dataset<Row> rows) {
        return Queries.fileIndexes(rows).stream()
                .flatMap(index -> index instanceof ScanIndex own ? own.versions().stream() : Stream.empty())
                .toList();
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
