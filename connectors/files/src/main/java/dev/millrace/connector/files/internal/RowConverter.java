package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.SchemaHints;
import dev.millrace.connector.files.schema.TypeMerger;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.json.StructsToJsonEvaluator;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Moves rows that Spark has read with a file's own types into the read's columns, keeping all that does not fit. */
final class RowConverter {
    /** Converts a value that is not null. */
    private interface Step {
        @Nullable
        Object apply(Object value, ParsedRecord record);
    }

    private interface Filler {
        void fill(InternalRow from, @Nullable Object[] into, ParsedRecord record);
    }

    private final ReadOptions options;
    private final @Nullable String valueTag;
    private final TextValues text;
    private final Filler root;

    RowConverter(StructType from, StructType to, ReadOptions options) {
        this(from, to, options, TextValues.forContent(options, null));
    }

    RowConverter(StructType from, StructType to, ReadOptions options, TextValues text) {
        this.options = options;
        this.valueTag = options.shapes().valueTag();
        this.text = text;
        this.root = fields(from, to, options.declared(), true);
    }

    void fill(InternalRow row, ParsedRecord record) {
        root.fill(row, record.values, record);
    }

    /** @param keepsUnknown true for a row's own fields, since one that has no column may contradict a folder */
    private Filler fields(StructType from, StructType to, SchemaHints hints, boolean keepsUnknown) {
        var fillers = new ArrayList<Filler>();
        var taken = new HashSet<Integer>();
        for (StructField field : from.fields()) {
            int source = fillers.size();
            int named = TypeMerger.indexOf(to, field.name(), options.caseSensitive());
            // Of names that differ only in case, the column's own comes first.
            boolean outranked = named >= 0
                    && !field.name().equals(to.fields()[named].name())
                    && TypeMerger.indexOf(from, to.fields()[named].name(), true) >= 0;
            int target = !outranked && taken.add(named) ? named : -1;
            Step step = target < 0
                    ? unknown(field.dataType(), keepsUnknown)
                    : step(field.dataType(), to.fields()[target].dataType(), hints.inside(field.name()));
            var getter = InternalRow.getAccessor(field.dataType(), true);
            fillers.add((row, into, record) -> {
                Object value = inside(field.name(), step, getter.apply(row, source), record);
                if (target >= 0) {
                    into[target] = value;
                }
            });
        }
        return (row, into, record) -> fillers.forEach(filler -> filler.fill(row, into, record));
    }

    private Step step(DataType from, DataType to, SchemaHints hints) {
        if (from.equals(to)) {
            return (value, record) -> value;
        } else if (from instanceof StructType source && to instanceof StructType target) {
            Filler filler =
                    fields(source, target, hints, options.rescuedColumn().isPresent());
            return (value, record) -> {
                var values = new Object[target.length()];
                filler.fill((InternalRow) value, values, record);
                return new GenericInternalRow(values);
            };
        } else if (from instanceof ArrayType source && to instanceof ArrayType target) {
            return elements(source.elementType(), target.elementType(), hints.elements());
        } else if (from instanceof MapType source
                && to instanceof MapType target
                && source.keyType().equals(target.keyType())) {
            Step values = elements(source.valueType(), target.valueType(), hints);
            return (value, record) -> new ArrayBasedMapData(
                    ((MapData) value).keyArray(), (ArrayData) values.apply(((MapData) value).valueArray(), record));
        } else if (from instanceof StringType
                && hints.declareAll()
                && (to instanceof NumericType || to instanceof BooleanType || Types.isDateTime(to))) {
            return parsed(to, true);
        }
        return valueTag == null || to instanceof VariantType ? simple(from, to) : xml(from, to, hints, valueTag);
    }

    /** In XML one element stands for a list of one, and an element's text for the element, and the other way round. */
    private Step xml(DataType from, DataType to, SchemaHints hints, String tag) {
        if (to instanceof NullType) {
            Step mismatch = simple(from, to);
            return (value, record) -> isEmpty(value, from) ? null : mismatch.apply(value, record);
        } else if (to instanceof ArrayType) {
            Step step = step(DataTypes.createArrayType(from), to, hints);
            return (value, record) ->
                    isBlank(value) ? null : step.apply(new GenericArrayData(new Object[] {value}), record);
        } else if (from instanceof StringType && to instanceof StructType) {
            Step step = step(new StructType().add(tag, from), to, hints);
            return (value, record) ->
                    isBlank(value) ? null : step.apply(new GenericInternalRow(new Object[] {value}), record);
        } else if (from instanceof StructType struct && TypeMerger.indexOf(struct, tag, true) >= 0) {
            Step step = step(from, new StructType().add(tag, to), hints);
            return (value, record) -> ((InternalRow) Objects.requireNonNull(step.apply(value, record))).get(0, to);
        } else if (from instanceof StringType) {
            return parsed(to, hints.declareAll());
        }
        return simple(from, to);
    }

    private Step parsed(DataType to, boolean declared) {
        var convert = text.recordConverter(to, declared);
        return (value, record) -> {
            Object result = convert.apply(value.toString(), record);
            if (result instanceof FailedConversion failure) {
                record.mismatch(failure, ParsedRecord.quoted(value.toString()), to);
                return null;
            }
            return result;
        };
    }

    private Step simple(DataType from, DataType to) {
        Function<Object, String> json = json(from);
        if (to instanceof VariantType) {
            return checked(
                    from,
                    to,
                    value -> Variants.parse(json.apply(value)).orElse(null),
                    (value, result) -> result != null);
        } else if (to instanceof StringType
                && (from instanceof StructType || from instanceof ArrayType || from instanceof MapType)) {
            return (value, record) -> UTF8String.fromString(json.apply(value));
        } else if (to instanceof StringType) {
            var cast = cast(from, to);
            return (value, record) -> cast.apply(value);
        } else if ((from instanceof NumericType && to instanceof NumericType)
                || (Types.isDateTime(from) && Types.isDateTime(to))) {
            var back = cast(to, from);
            return checked(
                    from, to, cast(from, to), (value, result) -> result != null && value.equals(back.apply(result)));
        }
        return checked(from, to, value -> null, (value, result) -> false);
    }

    private Step checked(
            DataType from,
            DataType to,
            Function<Object, @Nullable Object> convert,
            BiPredicate<Object, @Nullable Object> fits) {
        Function<Object, String> json = json(from);
        return (value, record) -> {
            Object result = convert.apply(value);
            if (fits.test(value, result)) {
                return result;
            }
            record.mismatch(json.apply(value), to);
            return null;
        };
    }

    private Step elements(DataType from, DataType to, SchemaHints hints) {
        Step step = step(from, to, hints);
        var getter = InternalRow.getAccessor(from, true);
        return (value, record) -> {
            var values = new Object[((ArrayData) value).numElements()];
            Arrays.setAll(values, i -> inside(i, step, getter.apply((SpecializedGetters) value, i), record));
            return new GenericArrayData(values);
        };
    }

    private Step unknown(DataType type, boolean kept) {
        Function<Object, String> json = json(type);
        return (value, record) -> {
            if (kept && !(valueTag != null && isEmpty(value, type))) {
                record.unknown(json.apply(value));
            }
            return null;
        };
    }

    private static @Nullable Object inside(Object name, Step step, @Nullable Object value, ParsedRecord record) {
        record.enter(name);
        Object result = value == null ? null : step.apply(value, record);
        record.leave();
        return result;
    }

    private Function<Object, @Nullable Object> cast(DataType from, DataType to) {
        var cast = new Cast(new BoundReference(0, from, true), to, Option.apply(options.zone()), EvalMode.TRY());
        return value -> cast.eval(new GenericInternalRow(new Object[] {value}));
    }

    /** Spark writes JSON only for containers, so the value goes into an array whose brackets are then cut off. */
    private Function<Object, String> json(DataType type) {
        var exact = Map.of(
                "timestampFormat",
                "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
                "timestampNTZFormat",
                "yyyy-MM-dd'T'HH:mm:ss.SSSSSS");
        var writer = new StructsToJsonEvaluator(
                Scala.scalaMap(exact), DataTypes.createArrayType(type), Option.apply(options.zone()));
        return value -> {
            String array = writer.evaluate(new GenericArrayData(new Object[] {value}))
                    .toString()
                    .strip();
            return array.substring(1, array.length() - 1);
        };
    }

    /** Whether an element of XML has no text in it or in its attributes, at any depth. */
    private static boolean isEmpty(@Nullable Object value, DataType type) {
        if (type instanceof StructType struct && value instanceof InternalRow row) {
            return IntStream.range(0, struct.length()).allMatch(i -> {
                DataType field = struct.fields()[i].dataType();
                return isEmpty(row.get(i, field), field);
            });
        } else if (type instanceof ArrayType array && value instanceof ArrayData elements) {
            return IntStream.range(0, elements.numElements())
                    .allMatch(i -> isEmpty(elements.get(i, array.elementType()), array.elementType()));
        }
        return value == null || isBlank(value);
    }

    private static boolean isBlank(Object value) {
        return value instanceof UTF8String && value.toString().isBlank();
    }
}
