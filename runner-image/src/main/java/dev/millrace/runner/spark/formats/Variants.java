package dev.millrace.runner.spark.formats;

import dev.millrace.runner.files.options.ReadOptions;
import dev.millrace.runner.files.schema.Shapes;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.types.variant.Variant;
import org.apache.spark.types.variant.VariantBuilder;
import org.apache.spark.unsafe.types.VariantVal;

/** VARIANT values, and the option singleVariantColumn. */
final class Variants {
    private Variants() {}

    static StructType onlyColumn(ReadOptions options) {
        return new StructType().add(options.text("singleVariantColumn").orElseThrow(), DataTypes.VariantType);
    }

    static int position(StructType columns, ReadOptions options) {
        int index = Shapes.indexOf(columns, options.text("singleVariantColumn").orElseThrow(), false);
        if (index < 0 || !(columns.fields()[index].dataType() instanceof VariantType)) {
            throw Faults.of(
                    "The schema has no VARIANT column with the name that singleVariantColumn gives.",
                    "Add it to the schema.");
        }
        return index;
    }

    /** Empty if the JSON repeats a key or is too large for a VARIANT. */
    static Optional<VariantVal> parse(String json) {
        try {
            Variant variant = VariantBuilder.parseJson(json, false);
            return Optional.of(new VariantVal(variant.getValue(), variant.getMetadata()));
        } catch (IOException | RuntimeException e) {
            return Optional.empty();
        }
    }
}
