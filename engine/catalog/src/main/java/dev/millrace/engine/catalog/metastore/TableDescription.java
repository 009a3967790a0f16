package dev.millrace.engine.catalog.metastore;

import dev.millrace.engine.model.TableProperties;
import dev.millrace.engine.model.text.Digest;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Types;
import dev.millrace.engine.storage.StoredTable;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** What a metastore is told of a table. Engines still take the columns from its Delta log. */
public record TableDescription(
        Path folder,
        StructType columns,
        List<String> partitionBy,
        @Nullable String comment,
        String owner) {
    private static final String DIGEST = "millrace.digest";

    public static TableDescription of(Path folder, StoredTable table) {
        StructType stored = (StructType) DataType.fromJson(table.schema());
        StructField[] columns = Types.bare(stored).fields().clone();
        for (int i = 0; i < columns.length; i++) {
            StructField bare = columns[i];
            StructField field = new StructField(
                    bare.name(), bare.dataType(), stored.apply(i).nullable(), Metadata.empty());
            columns[i] = Scala.optional(stored.apply(i).getComment())
                    .map(field::withComment)
                    .orElse(field);
        }
        return new TableDescription(
                folder,
                new StructType(columns),
                table.partitionBy(),
                table.comment(),
                table.owner().orElseThrow());
    }

    /** They tell whose the entry is, and whether it is up to date. */
    Map<String, String> properties() {
        long digest = Digest.of(List.of(columns.json(), partitionBy, String.valueOf(comment)));
        return Map.of(TableProperties.PIPELINE, owner, DIGEST, Long.toHexString(digest));
    }
}
