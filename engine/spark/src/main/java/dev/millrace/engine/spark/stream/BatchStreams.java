package dev.millrace.engine.spark.stream;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Queries;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.hadoop.fs.Path;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.streaming.Source;
import org.apache.spark.sql.execution.streaming.runtime.StreamingRelation;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Makes streaming Datasets of {@link Batches}. */
public final class BatchStreams {
    private BatchStreams() {}

    /** When a query starts on the result, {@code start} is given the source's folder in its checkpoint. */
    public static Dataset<Row> of(SparkSession spark, StructType schema, String name, Function<Path, Batches> start) {
        // A DataSource finds its provider by class name, which leaves no way to hand over live objects. So this one
        // makes the source itself, and takes only the _metadata column from "text". The id keeps two of them unequal,
        // as Spark gives equal relations one source.
        var id = Scala.scalaMap(Map.of("id", UUID.randomUUID().toString()));
        var none = Scala.<String>seq(List.of());
        var source =
                new DataSource(spark, "text", none, Option.apply(schema), none, Option.empty(), id, Option.empty()) {
                    @Override
                    public Source createSource(String checkpoint) {
                        return new BatchSource(schema, name, start.apply(new Path(checkpoint)));
                    }
                };
        return Queries.ofRows(
                spark,
                new StreamingRelation(source, "millrace", Scala.seq(Scala.list(DataTypeUtils.toAttributes(schema)))));
    }

    /** The same rows, as one batch of a stream. */
    public static Dataset<Row> batch(Dataset<Row> rows) {
        return batch(rows.sparkSession(), rows.queryExecution().toRdd(), rows.schema());
    }

    public static Dataset<Row> batch(SparkSession spark, RDD<InternalRow> rows, StructType schema) {
        return ((org.apache.spark.sql.classic.SparkSession) spark).internalCreateDataFrame(rows, schema, true);
    }
}
