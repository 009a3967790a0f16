package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.landing.PartitionFolders;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.TypeMerger;
import java.io.Serializable;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * What a scan's rows look like.
 *
 * @param schema all columns of the read
 * @param required those that the query uses, in the order that Spark wants
 * @param scan tells this scan from others of the same files
 */
record RowLayout(
        ReadOptions options,
        StructType schema,
        StructType required,
        PartitionFolders folders,
        String scan,
        @Nullable RescueTarget rescueTarget)
        implements Serializable {

    /** The position of the column for rescued data, or -1. */
    int rescued() {
        return options.rescuedColumn()
                .map(name -> TypeMerger.indexOf(schema, name, true))
                .orElse(-1);
    }

    /** The position of the column for malformed records, or -1. */
    int corrupt() {
        int index = options.format().isParsed() ? TypeMerger.indexOf(schema, options.corruptColumn(), true) : -1;
        return index >= 0 && schema.fields()[index].dataType() instanceof StringType ? index : -1;
    }
}
