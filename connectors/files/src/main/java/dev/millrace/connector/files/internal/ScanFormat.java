package dev.millrace.connector.files.internal;

import dev.millrace.engine.spark.Scala;
import java.io.Serializable;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.TextBasedFileFormat;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Has Spark's file scan, with its splits, tasks and {@code _metadata}, take its rows from a {@link FormatReader}. */
final class ScanFormat extends TextBasedFileFormat {
    private final Scan scan;
    private final Splits splits;

    ScanFormat(Scan scan) {
        this.scan = scan;
        this.splits = new Splits(scan);
    }

    @Override
    public boolean isSplitable(SparkSession spark, scala.collection.immutable.Map<String, String> options, Path path) {
        return !scan.grownFrom().containsKey(path.toString()) && splits.allows(spark, path);
    }

    @Override
    public Function1<PartitionedFile, Iterator<InternalRow>> buildReader(
            SparkSession spark,
            StructType dataSchema,
            StructType partitionSchema,
            StructType required,
            Seq<Filter> filters,
            scala.collection.immutable.Map<String, String> options,
            Configuration hadoop) {
        FormatReader reader = FormatReader.of(scan.options()).prepare(spark, scan, required, Scala.list(filters));
        var layout = new RowLayout(
                scan.options(),
                scan.schema(),
                required,
                scan.folders(),
                UUID.randomUUID().toString(),
                scan.rescueTarget());
        return new ReadFile(
                reader, layout, scan.grownFrom(), SerializableConfiguration.broadcast(spark.sparkContext(), hadoop));
    }

    @Override
    public Option<StructType> inferSchema(
            SparkSession spark, scala.collection.immutable.Map<String, String> options, Seq<FileStatus> files) {
        return Option.apply(scan.schema());
    }

    @Override
    public OutputWriterFactory prepareWrite(
            SparkSession spark, Job job, scala.collection.immutable.Map<String, String> options, StructType schema) {
        throw new UnsupportedOperationException("Landed files are only read.");
    }

    @Override
    public String toString() {
        return scan.options().format().label();
    }

    private record ReadFile(
            FormatReader reader,
            RowLayout layout,
            Map<String, Long> grownFrom,
            Broadcast<SerializableConfiguration> hadoop)
            implements Function1<PartitionedFile, Iterator<InternalRow>>, Serializable {
        @Override
        public Iterator<InternalRow> apply(PartitionedFile file) {
            var slice = new FileSlice(file, hadoop.value().value(), layout.options());
            return CollectionConverters.asScala(
                    new FileRows(reader, layout, slice, grownFrom.getOrDefault(slice.path(), 0L)));
        }
    }
}
