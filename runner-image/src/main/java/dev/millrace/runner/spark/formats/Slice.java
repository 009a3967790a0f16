package dev.millrace.runner.spark.formats;

import dev.millrace.runner.files.landing.LandedFile;
import dev.millrace.runner.spark.Scala;
import java.io.InputStream;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.paths.SparkPath;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.CodecStreams;
import org.apache.spark.sql.execution.datasources.PartitionedFile;

/** A file, or the part of one that a task reads. */
record Slice(PartitionedFile file, Configuration hadoop) {

    static Slice whole(LandedFile file, Configuration hadoop) {
        SparkPath path = SparkPath.fromPath(new Path(file.path()));
        return new Slice(
                new PartitionedFile(
                        InternalRow.empty(),
                        path,
                        0,
                        file.size(),
                        new String[0],
                        file.modified(),
                        file.size(),
                        Scala.scalaMap(Map.of())),
                hadoop);
    }

    Slice whole() {
        return whole(new LandedFile(path(), file.fileSize(), file.modificationTime(), null), hadoop);
    }

    boolean isFirst() {
        return file.start() == 0;
    }

    String path() {
        return file.toPath().toString();
    }

    /** The whole file, decompressed. */
    InputStream open() {
        return CodecStreams.createInputStream(hadoop, file.toPath());
    }
}
