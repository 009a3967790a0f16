package dev.millrace.connector.files.internal;

import com.google.common.base.Suppliers;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.ValueKinds;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Types;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.csv.CSVOptions;
import org.apache.spark.sql.catalyst.csv.UnivocityParser;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/**
 * Infers and converts values that are written as text. A value is of a type only if the type holds it unchanged, so 02139
 * and the seat 12F are no numbers, 19.99 is no INT, and a time of day is no DATE.
 */
public final class TextValues {
    private static final ValueKinds TEXT = ValueKinds.of(ValueKinds.TEXT);
    private static final ValueKinds BOOLEAN = ValueKinds.of(ValueKinds.BOOLEAN);
    static final ValueKinds NOT_FINITE =
            ValueKinds.of(ValueKinds.NUMBER | ValueKinds.FRACTION | ValueKinds.BEYOND_DECIMAL);

    private final CSVOptions csv;
    private final boolean hasLocale;
    private final boolean inFolders;
    private final NumberSpelling numbers;
    private final TextTimes times;
    private final Supplier<UnivocityParser> parser;
    private final @Nullable ColumnConventions file;

    /** @param file null if nobody can be asked for an option, so that an ambiguous value just does not fit */
    private TextValues(
            CSVOptions csv, Supplier<UnivocityParser> parser, @Nullable ColumnConventions file, boolean inFolders) {
        this.csv = csv;
        this.parser = parser;
        this.file = file;
        this.hasLocale = csv.parameters().contains("locale");
        this.inFolders = inFolders;
        Locale locale = hasLocale ? csv.locale() : null;
        this.numbers = new NumberSpelling(locale, file);
        this.times = new TextTimes(csv, new DateSpelling(locale, file), this::sparks);
    }

    private static TextValues of(
            Map<String, String> options, String zone, @Nullable ColumnConventions file, boolean inFolders) {
        var csv = new CSVOptions(Scala.scalaMap(options), false, zone);
        return new TextValues(
                csv, Suppliers.memoize(() -> new UnivocityParser(new StructType(), csv)), file, inFolders);
    }

    static TextValues forContent(ReadOptions options, @Nullable ColumnConventions file) {
        Map<String, String> settings = options.only(
                "dateFormat",
                "timestampFormat",
                "timestampNTZFormat",
                "enableDateTimeParsingFallback",
                "locale",
                "preferDate",
                "nullValue",
                "nanValue",
                "positiveInf",
                "negativeInf");
        return of(settings, options.zone(), file, false);
    }

    public static TextValues forFolders(ReadOptions options) {
        return of(Map.of(), options.zone(), null, true);
    }

    static TextValues withoutOptions(String zone) {
        return of(Map.of(), zone, null, false);
    }

    /** For the values of one column, which settle each other's spelling. */
    TextValues inColumn(String name) {
        return file == null ? this : new TextValues(csv, parser, file.inColumn(name), inFolders);
    }

    /** Whether a converter's result says that the text is not of the type. */
    static boolean isFailure(@Nullable Object converted) {
        return converted instanceof FailedConversion;
    }

    /** Adds a value to a column's {@link ValueKinds}, which are VOID at first. */
    public DataType infer(DataType soFar, @Nullable String text) {
        if (text == null || isNull(text)) {
            return soFar;
        }
        return soFar instanceof ValueKinds before
                ? before.and(kinds(text.strip(), before.hasAny(ValueKinds.TEXT)))
                : kinds(text.strip(), false);
    }

    /** @param amongText whether the column has had text, so that a costly look is unlikely to pay */
    private ValueKinds kinds(String text, boolean amongText) {
        if (numbers.read(text, false) instanceof NumberLiteral number && !number.code()) {
            // 18,25 is read into a column of numbers, and widens it, but does not make one.
            return hasLocale || number.text().equals(text)
                    ? number.kinds()
                    : number.kinds().and(ValueKinds.TEXT);
        } else if (notFinite(text) != null) {
            return NOT_FINITE;
        } else if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
            return BOOLEAN;
        }
        return amongText && times.hasFormats() ? TEXT : times.kinds(text);
    }

    /** What JSON's option inferTimestamp makes of a string. */
    ValueKinds timestampKinds(String text) {
        return times.timestampKinds(text);
    }

    /**
     * Gives a value, null or a {@link FailedConversion}.
     *
     * @param declared whether someone chose the type, and so said that 007 is a number
     */
    Function<String, @Nullable Object> converter(DataType type, boolean declared) {
        if (type instanceof StringType) {
            return text -> text.equals(csv.nullValue()) ? null : UTF8String.fromString(text);
        } else if (type instanceof VariantType) {
            var variants = new TextVariants(this, true);
            return text -> isNull(text) ? null : variants.scalar(text);
        }
        Function<String, Object> convert = ofStripped(type, declared);
        return text -> isNull(text) ? null : convert.apply(text.strip());
    }

    /** A {@link #converter} for the column that a record has entered. */
    BiFunction<String, ParsedRecord, @Nullable Object> recordConverter(DataType type, boolean declared) {
        var byColumn = new HashMap<String, Function<String, @Nullable Object>>();
        return (text, record) -> byColumn.computeIfAbsent(
                        record.column(), name -> inColumn(name).converter(type, declared))
                .apply(text);
    }

    private Function<String, Object> ofStripped(DataType type, boolean declared) {
        if (type instanceof NumericType) {
            return text -> number(text, type, declared);
        } else if (Types.isDateTime(type)) {
            return times.converter(type, declared);
        } else if (type instanceof StructType
                || type instanceof ArrayType
                || type instanceof MapType
                || type instanceof NullType) {
            return text -> FailedConversion.OTHER_TYPE;
        }
        return sparks(type);
    }

    private Object number(String text, DataType type, boolean declared) {
        Object read = numbers.read(text, declared);
        boolean floating = type instanceof DoubleType || type instanceof FloatType;
        if (!(read instanceof NumberLiteral number)) {
            Double special = floating ? notFinite(text) : null;
            if (special == null) {
                return read;
            }
            return type instanceof FloatType ? (Object) special.floatValue() : (Object) special;
        }
        // Folders such as month=01 are padded so that they sort.
        boolean changed = number.code() && !declared && !(inFolders && text.startsWith("0"));
        boolean mayBeThousands = !number.whole()
                && !hasLocale
                && type instanceof IntegralType
                && NumberSpelling.mayHaveThousandsPoint(text);
        Object value = changed || mayBeThousands ? null : number.as(type, declared);
        return value == null ? FailedConversion.OTHER_TYPE : value;
    }

    private @Nullable Double notFinite(String text) {
        if (text.equals(csv.nanValue()) || text.equals("NaN")) {
            return Double.NaN;
        } else if (text.equals(csv.positiveInf()) || text.equals("Infinity") || text.equals("+Infinity")) {
            return Double.POSITIVE_INFINITY;
        }
        return text.equals(csv.negativeInf()) || text.equals("-Infinity") ? Double.NEGATIVE_INFINITY : null;
    }

    /** Spark's own converter, which is free to cut. */
    private Function<String, Object> sparks(DataType type) {
        Function1<String, Object> convert = parser.get().makeConverter("", type, true);
        return text -> {
            try {
                Object value = convert.apply(text);
                return value == null ? FailedConversion.OTHER_TYPE : value;
            } catch (Exception e) {
                return FailedConversion.OTHER_TYPE;
            }
        };
    }

    private boolean isNull(String text) {
        return text.isBlank() || text.strip().equals(csv.nullValue());
    }
}
