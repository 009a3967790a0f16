package dev.millrace.runner.spark.formats;

import dev.millrace.runner.files.options.ReadOptions;
import dev.millrace.runner.spark.Scala;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.csv.CSVInferSchema;
import org.apache.spark.sql.catalyst.csv.CSVOptions;
import org.apache.spark.sql.catalyst.csv.UnivocityParser;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/**
 * Infers and converts values that are written as text, with Spark's CSV rules.
 *
 * <p>It refuses the readings by which Spark changes a value: 1,5 as 15, the seat 12F as 12.0, 09:30 as that time today,
 * and a timestamp as only its date.
 */
public final class TextValues {
    private static final Object MISFIT = new Object();
    private static final int DOUBLE_DIGITS = 15;
    private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d?-\\d\\d?");
    private static final Pattern GROUPED = Pattern.compile("[-+]?\\d{1,3}(,\\d{3})+(\\.\\d*)?");
    private static final Pattern WHOLE = Pattern.compile("[-+]?\\d+");

    private final CSVOptions csv;
    private final Set<String> given;
    private final CSVInferSchema inference;
    private @Nullable UnivocityParser parser;

    private TextValues(Map<String, String> options, String zone) {
        this.csv = new CSVOptions(Scala.scalaMap(options), false, zone);
        this.given = options.keySet();
        this.inference = new CSVInferSchema(csv);
    }

    static TextValues forContent(ReadOptions options) {
        return new TextValues(
                options.only(
                        "dateFormat",
                        "timestampFormat",
                        "timestampNTZFormat",
                        "enableDateTimeParsingFallback",
                        "locale",
                        "preferDate",
                        "nullValue",
                        "nanValue",
                        "positiveInf",
                        "negativeInf"),
                options.zone());
    }

    public static TextValues forFolders(ReadOptions options) {
        return new TextValues(Map.of(), options.zone());
    }

    /** Whether a converter's result says that the text is not of the type. */
    static boolean isMisfit(@Nullable Object converted) {
        return MISFIT.equals(converted);
    }

    public DataType infer(DataType soFar, @Nullable String text) {
        if (text == null || soFar instanceof StringType || isNull(text)) {
            return soFar;
        }
        String value = text.strip();
        DataType type = inference.inferField(soFar, value);
        boolean ambiguous = type instanceof DecimalType && !given.contains("locale") && value.contains(",");
        return !ambiguous && keepsValue(type, value, false) ? type : DataTypes.StringType;
    }

    /** @param declared whether someone chose the type, and so asked for a date to drop its time or a number its digits */
    Function<String, @Nullable Object> converter(DataType type, boolean declared) {
        if (type instanceof StringType) {
            return text -> text.equals(csv.nullValue()) ? null : UTF8String.fromString(text);
        } else if (type instanceof StructType || type instanceof ArrayType || type instanceof MapType) {
            return text -> isNull(text) ? null : MISFIT;
        }
        if (parser == null) {
            parser = new UnivocityParser(new StructType(), csv);
        }
        Function1<String, Object> convert = parser.makeConverter("", type, true);
        return text -> {
            String value = text.strip();
            try {
                return isNull(text) ? null : keepsValue(type, value, declared) ? convert.apply(value) : MISFIT;
            } catch (Exception e) {
                return MISFIT;
            }
        };
    }

    private boolean isNull(String text) {
        return text.isBlank() || text.strip().equals(csv.nullValue());
    }

    private boolean keepsValue(DataType type, String text, boolean declared) {
        if (type instanceof DoubleType || type instanceof FloatType) {
            int last = text.length() - 1;
            boolean suffixed =
                    last > 0 && "dDfF".indexOf(text.charAt(last)) >= 0 && Character.isDigit(text.charAt(last - 1));
            return !suffixed
                    && (declared
                            || text.length() <= DOUBLE_DIGITS
                            || !WHOLE.matcher(text).matches()
                            || isExactDouble(text));
        } else if (type instanceof DecimalType) {
            return given.contains("locale")
                    || !text.contains(",")
                    || GROUPED.matcher(text).matches();
        } else if (type instanceof DateType) {
            return declared
                    || given.contains("dateFormat")
                    || DATE.matcher(text).matches();
        } else if (type instanceof TimestampType || type instanceof TimestampNTZType) {
            return given.contains("timestampFormat")
                    || given.contains("timestampNTZFormat")
                    || DATE.matcher(text).lookingAt();
        }
        return true;
    }

    static boolean isExactDouble(String wholeNumber) {
        double near = Double.parseDouble(wholeNumber);
        return Double.isFinite(near) && new BigDecimal(near).compareTo(new BigDecimal(wholeNumber)) == 0;
    }
}
