package dev.millrace.engine.planning.internal;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.storage.StateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.streaming.state.SchemaHelper;
import org.apache.spark.sql.execution.streaming.state.StateStoreColFamilySchema;
import org.apache.spark.sql.types.StructType;

/** The columns of one of Spark's state stores, which it keeps in the folder of the first partition. */
record StoreSchema(StateStoreColFamilySchema family, int format) {
    /** Empty if there are none, or several sets of them. */
    static Optional<StoreSchema> read(Configuration hadoop, Path partition) {
        Path file = file(partition);
        if (!new StateFiles(hadoop).exists(file)) {
            return Optional.empty();
        }
        try (FSDataInputStream in = file.getFileSystem(hadoop).open(file)) {
            SchemaHelper.SchemaReader reader = SchemaHelper.SchemaReader$.MODULE$.createSchemaReader(in.readUTF());
            List<StateStoreColFamilySchema> families = Scala.list(reader.read(in));
            return Optional.of(new StoreSchema(families.get(0), reader.version()))
                    .filter(one -> families.size() == 1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    StructType key() {
        return family.keySchema();
    }

    StructType value() {
        return family.valueSchema();
    }

    /** With every column nullable, since Spark refuses a plan whose columns are more so than the stored ones. */
    void write(StateFiles files, Path partition) {
        var nullable = family.copy(
                family.colFamilyName(),
                family.keySchemaId(),
                key().asNullable(),
                family.valueSchemaId(),
                value().asNullable(),
                family.keyStateEncoderSpec(),
                family.userKeyEncoderSchema());
        files.publish(
                file(partition),
                out -> SchemaHelper.SchemaWriter$.MODULE$
                        .createSchemaWriter(format)
                        .write(Scala.seq(List.of(nullable)).toList(), new FSDataOutputStream(out, null)));
    }

    static Path file(Path partition) {
        return new Path(partition, "_metadata/schema");
    }
}
