package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.internal.XmlRecords.Element;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.TypeMerger;
import dev.millrace.connector.files.schema.ValueKinds;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
    private static final int MAX_CONVERTERS = 1000;

    @Override
    public StructType inferSchema(FileSlice file, Set<String> settled) throws IOException {
        if (options.has("singleVariantColumn")) {
            return Variants.onlyColumn(options);
        }
        var values = textValues(file);
        TypeMerger shapes = options.shapes();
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
    public Records read(FileSlice slice, StructType columns) throws IOException {
        int variant = options.has("singleVariantColumn") ? Variants.position(columns, options) : -1;
        var values = textValues(slice);
        var variants = new TextVariants(values, false);
        var records = new XmlRecords(slice, options);
        var converters = new HashMap<StructType, RowConverter>();
        return new Records(
                () -> {
                    Element element = records.next();
                    if (element == null) {
                        return null;
                    } else if (element.row() == null) {
                        return ParsedRecord.unreadable(
                                columns.length(), element.text(), element.place(), "the XSD is not met");
                    }
                    var record = new ParsedRecord(columns.length(), element.text(), element.place());
                    if (variant >= 0) {
                        record.values[variant] = variants.element(element.shape(), element.row());
                        return record;
                    } else if (converters.size() > MAX_CONVERTERS) {
                        converters.clear();
                    }
                    converters
                            .computeIfAbsent(
                                    element.shape(), shape -> new RowConverter(shape, columns, options, values))
                            .fill(element.row(), record);
                    return record;
                },
                records);
    }

    private TextValues textValues(FileSlice file) {
        ColumnConventions.Sample sample = (characters, values) -> {
            try (var records = new XmlRecords(file, options)) {
                long left = characters;
                for (Element element; left > 0 && (element = records.next()) != null; ) {
                    left -= element.text().length();
                    InternalRow row = element.row();
                    for (int i = 0; row != null && i < row.numFields(); i++) {
                        StructField column = element.shape().fields()[i];
                        texts(column.dataType(), row.get(i, column.dataType()))
                                .forEach(text -> values.accept(column.name(), text));
                    }
                }
            }
        };
        return TextValues.forContent(options, new ColumnConventions(sample, ""));
    }

    private static Stream<String> texts(DataType shape, @Nullable Object value) {
        if (shape instanceof StructType struct && value instanceof InternalRow row) {
            return IntStream.range(0, struct.length()).boxed().flatMap(i -> {
                DataType field = struct.fields()[i].dataType();
                return texts(field, row.get(i, field));
            });
        } else if (shape instanceof ArrayType array && value instanceof ArrayData elements) {
            return Arrays.stream(elements.toObjectArray(array.elementType()))
                    .flatMap(element -> texts(array.elementType(), element));
        }
        return value == null ? Stream.empty() : Stream.of(value.toString());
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
