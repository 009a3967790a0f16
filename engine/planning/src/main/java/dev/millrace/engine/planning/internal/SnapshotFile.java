package dev.millrace.engine.planning.internal;

import dev.millrace.engine.storage.StateFiles;
import java.io.DataOutputStream;
import java.util.Iterator;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.io.CompressionCodec;

/** Writes all rows of one partition of Spark's default state store, in the format that {@link OperatorState} describes. */
final class SnapshotFile {
    private SnapshotFile() {}

    /** Each entry is a key and its value. */
    static void write(StateFiles files, Path file, CompressionCodec codec, Iterator<byte[][]> entries) {
        files.publish(file, bytes -> {
            try (var out = new DataOutputStream(codec.compressedOutputStream(CloseShieldOutputStream.wrap(bytes)))) {
                while (entries.hasNext()) {
                    for (byte[] row : entries.next()) {
                        out.writeInt(row.length);
                        out.write(row);
                    }
                }
                out.writeInt(-1);
            }
        });
    }
}
