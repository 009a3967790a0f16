package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.schema.ValueKinds;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.types.variant.Variant;
import org.apache.spark.types.variant.VariantBuilder;
import org.apache.spark.types.variant.VariantBuilder.FieldEntry;
import org.apache.spark.unsafe.types.VariantVal;
import org.jspecify.annotations.Nullable;

/** Makes VARIANTs of CSV and XML. Each value gets the type that a column of it alone would be inferred to have. */
final class TextVariants {
    private final TextValues values;
    private final boolean typedTimes;
    private final Map<DataType, Function<String, @Nullable Object>> converters = new HashMap<>();

    /** @param typedTimes whether dates and times get their types, as Spark gives them in CSV but not in XML */
    TextVariants(TextValues values, boolean typedTimes) {
        this.values = values;
        this.typedTimes = typedTimes;
    }

    VariantVal scalar(String text) {
        return build(out -> append(out, text));
    }

    VariantVal cells(List<String> names, List<@Nullable String> cells) {
        return build(out -> object(out, names, i -> append(out, cells.get(i))));
    }

    /** @param shape that of an XML element, with STRING for each value */
    VariantVal element(StructType shape, InternalRow row) {
        return build(out -> append(out, shape, row));
    }

    private void append(VariantBuilder out, DataType shape, @Nullable Object value) {
        if (shape instanceof StructType struct && value instanceof InternalRow row) {
            // Repeated elements share one shape, which has the fields of them all.
            int[] present = IntStream.range(0, struct.length())
                    .filter(i -> !row.isNullAt(i))
                    .toArray();
            object(
                    out,
                    IntStream.of(present)
                            .mapToObj(i -> struct.fields()[i].name())
                            .toList(),
                    nth -> {
                        DataType type = struct.fields()[present[nth]].dataType();
                        append(out, type, row.get(present[nth], type));
                    });
        } else if (shape instanceof ArrayType array && value instanceof ArrayData elements) {
            int start = out.getWritePos();
            var offsets = new ArrayList<Integer>();
            for (int i = 0; i < elements.numElements(); i++) {
                offsets.add(out.getWritePos() - start);
                append(out, array.elementType(), elements.get(i, array.elementType()));
            }
            out.finishWritingArray(start, offsets);
        } else {
            append(out, value == null ? null : value.toString());
        }
    }

    private void append(VariantBuilder out, @Nullable String text) {
        if (text == null || !(values.infer(DataTypes.NullType, text) instanceof ValueKinds kinds)) {
            if (StringUtils.isWhitespace(text) && !StringUtils.isEmpty(text)) {
                out.appendString(text);
            } else {
                out.appendNull();
            }
            return;
        }
        DataType type = kinds.and(kinds.hasAny(ValueKinds.NUMBER) ? ValueKinds.PREFERS_DECIMAL : 0)
                .type();
        Object value = converters
                .computeIfAbsent(type, own -> values.converter(own, false))
                .apply(text);
        if (value instanceof Boolean flag) {
            out.appendBoolean(flag);
        } else if (value instanceof Decimal decimal) {
            out.appendDecimal(asWritten(text.strip(), decimal));
        } else if (value instanceof Double real && Double.isFinite(real)) {
            out.appendDouble(real);
        } else if (kinds.hasAny(ValueKinds.NUMBER) && (value instanceof Integer || value instanceof Long)) {
            out.appendLong(((Number) value).longValue());
        } else if (typedTimes && type instanceof DateType && value instanceof Integer days) {
            out.appendDate(days);
        } else if (typedTimes && type instanceof TimestampType && value instanceof Long micros) {
            out.appendTimestamp(micros);
        } else if (typedTimes && type instanceof TimestampNTZType && value instanceof Long micros) {
            out.appendTimestampNtz(micros);
        } else {
            out.appendString(text);
        }
    }

    /** 1.50 keeps its two decimals. */
    private static BigDecimal asWritten(String text, Decimal value) {
        BigDecimal exact = value.toJavaBigDecimal();
        BigDecimal written = NumberLiteral.of(text) == null ? exact : new BigDecimal(text);
        boolean fits =
                written.scale() >= 0 && Math.max(written.precision(), written.scale()) <= DecimalType.MAX_PRECISION();
        return fits && written.compareTo(exact) == 0 ? written : exact;
    }

    private static void object(VariantBuilder out, List<String> names, IntConsumer appendValue) {
        int start = out.getWritePos();
        var fields = new ArrayList<FieldEntry>();
        for (int i = 0; i < names.size(); i++) {
            fields.add(new FieldEntry(names.get(i), out.addKey(names.get(i)), out.getWritePos() - start));
            appendValue.accept(i);
        }
        out.finishWritingObject(start, fields);
    }

    private static VariantVal build(Consumer<VariantBuilder> content) {
        var out = new VariantBuilder(false);
        content.accept(out);
        Variant variant = out.result();
        return new VariantVal(variant.getValue(), variant.getMetadata());
    }
}
