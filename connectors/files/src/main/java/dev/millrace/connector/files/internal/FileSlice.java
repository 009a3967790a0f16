package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.landing.FileBytes;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.engine.spark.Scala;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.paths.SparkPath;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;

/** A file, or the part of one that a task reads. */
record FileSlice(PartitionedFile file, Configuration hadoop, ReadOptions options) {

    static FileSlice whole(LandedFile file, Configuration hadoop, ReadOptions options) {
        return new FileSlice(part(file.path(), 0, file.size(), file.size(), file.modified()), hadoop, options);
    }

    FileSlice whole() {
        return whenOfSize(file.fileSize());
    }

    /** The whole file, as it was before it grew from this size. */
    FileSlice whenOfSize(long size) {
        return new FileSlice(part(path(), 0, size, size, file.modificationTime()), hadoop, options);
    }

    /** Another part of the same file. */
    FileSlice cut(long start, long length) {
        return new FileSlice(part(path(), start, length, file.fileSize(), file.modificationTime()), hadoop, options);
    }

    /** The slice without what lies past this position. */
    PartitionedFile before(long end) {
        long length = Math.max(0, Math.min(file.length(), end - file.start()));
        return cut(file.start(), length).file();
    }

    LandedFile landed() {
        return new LandedFile(path(), file.fileSize(), file.modificationTime(), null);
    }

    /** A name for this version of the file. */
    String version() {
        String stamp = path() + " " + file.modificationTime() + " " + file.fileSize();
        return UUID.nameUUIDFromBytes(stamp.getBytes(StandardCharsets.UTF_8)).toString();
    }

    boolean isFirst() {
        return file.start() == 0;
    }

    boolean isLast() {
        return file.start() + file.length() >= file.fileSize();
    }

    String path() {
        return file.toPath().toString();
    }

    /** The whole file as it was listed, decompressed. A failure to open it is thrown as the IOException that it is. */
    InputStream open() {
        try {
            return FileBytes.content(path(), file.fileSize(), options, hadoop);
        } catch (IOException e) {
            throw ExceptionUtils.<RuntimeException>asRuntimeException(e);
        }
    }

    private static PartitionedFile part(String path, long start, long length, long size, long modified) {
        return new PartitionedFile(
                InternalRow.empty(),
                SparkPath.fromPath(new Path(path)),
                start,
                length,
                new String[0],
                modified,
                size,
                Scala.scalaMap(Map.of()));
    }
}
