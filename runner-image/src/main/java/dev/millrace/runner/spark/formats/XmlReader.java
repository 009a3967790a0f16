package dev.millrace.runner.spark.formats;

import dev.millrace.runner.files.options.ReadOptions;
import dev.millrace.runner.files.schema.Shapes;
import dev.millrace.runner.files.schema.ValueKinds;
import dev.millrace.runner.spark.formats.XmlRecords.Element;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** XML files: a row for each element that rowTag names. */
record XmlReader(ReadOptions options) implements FormatReader {
    private static final int MAX_CONFORMERS = 1000;

    @Override
    public StructType survey(Slice file, Set<String> settled) throws IOException {
        if (options.has("singleVariantColumn")) {
            return Variants.onlyColumn(options);
        }
        var values = TextValues.forContent(options, new Conventions(file, ""));
        Shapes shapes = options.shapes();
        StructType merged = new StructType();
        try (var records = new XmlRecords(file, options)) {
            for (Element element = records.next(); element != null; element = records.next()) {
                StructType shape = element.row() == null
                        ? new StructType().add(options.corruptColumn(), DataTypes.StringType)
                        : (StructType) typed(element.shape(), element.row(), values);
                merged = shapes.merge(merged, shape);
            }
        }
        return merged;
    }

    @Override
    public Records read(Slice slice, StructType columns) throws IOException {
        int variant = options.has("singleVariantColumn") ? Variants.position(columns, options) : -1;
        var values = TextValues.forContent(options, new Conventions(slice, ""));
        var variants = new TextVariants(values, false);
        var records = new XmlRecords(slice, options);
        var conformers = new HashMap<StructType, Conformer>();
        return new Records(
                () -> {
                    Element element = records.next();
                    if (element == null) {
                        return null;
                    } else if (element.row() == null) {
                        return Draft.unreadable(
                                columns.length(), element.text(), element.place(), "the XSD is not met");
                    }
                    var draft = new Draft(columns.length(), element.text(), element.place());
                    if (variant >= 0) {
                        draft.values[variant] = variants.element(element.shape(), element.row());
                        return draft;
                    } else if (conformers.size() > MAX_CONFORMERS) {
                        conformers.clear();
                    }
                    conformers
                            .computeIfAbsent(element.shape(), shape -> new Conformer(shape, columns, options, values))
                            .fill(element.row(), draft);
                    return draft;
                },
                records);
    }

    /** The shape with each string replaced by the kind of its value. */
    private DataType typed(DataType shape, @Nullable Object value, TextValues values) {
        if (shape instanceof StructType struct && value instanceof InternalRow row) {
            var fields = new StructField[struct.length()];
            Arrays.setAll(fields, i -> {
                StructField field = struct.fields()[i];
                return DataTypes.createStructField(
                        field.name(), typed(field.dataType(), row.get(i, field.dataType()), values), true);
            });
            return new StructType(fields);
        } else if (shape instanceof ArrayType array && value instanceof ArrayData elements) {
            DataType common = DataTypes.NullType;
            for (int i = 0; i < elements.numElements(); i++) {
                common = options.shapes()
                        .merge(common, typed(array.elementType(), elements.get(i, array.elementType()), values), 0);
            }
            return DataTypes.createArrayType(common);
        } else if (value == null || value.toString().isBlank()) {
            return DataTypes.NullType;
        }
        DataType type =
                options.infersTypes() ? values.infer(DataTypes.NullType, value.toString()) : DataTypes.StringType;
        // A whole number is at least a BIGINT, as in Spark's XML reader and unlike in CSV.
        return type instanceof ValueKinds kinds && kinds.hasAny(ValueKinds.NUMBER)
                ? kinds.and(ValueKinds.BEYOND_INT)
                : type;
    }
}
