package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.schema.ValueKinds;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.csv.CSVOptions;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.TimestampNTZType;

/**
 * Dates and times as text. A pattern in the options is obeyed. Without one, Spark gets only text that starts with a whole
 * date, as it would take 09:30 for that time today, and a spreadsheet's day 46053 for a year.
 */
final class TextTimes {
    private static final int DATE_LENGTH = "2026-01-31".length();
    private static final Pattern USUAL = Pattern.compile("\\d{4}-\\d\\d?-\\d\\d?([T ].*)?");
    private static final Pattern MONTH = Pattern.compile("\\d{4}-\\d\\d");
    private static final Pattern MIDNIGHT = Pattern.compile("([T ]00:00(:00(\\.0+)?)?)?(Z|[-+]\\d\\d:?\\d\\d)?");
    private static final Pattern BELOW_MICROS = Pattern.compile(":\\d\\d\\.\\d{6}0*[1-9]");
    private static final int LENGTH_WITH_MICROS = "2026-01-31 00:00:00.000000".length();
    private static final Map<String, DataType> FORMAT_OPTIONS = Map.of(
            "dateFormat", DataTypes.DateType,
            "timestampFormat", DataTypes.TimestampType,
            "timestampNTZFormat", DataTypes.TimestampNTZType);

    private final CSVOptions csv;
    private final Set<DataType> formatted = new HashSet<>();
    private final DateSpelling spelling;
    private final Function<DataType, Function<String, Object>> sparks;
    private final Map<DataType, Function<String, Object>> parsers = new HashMap<>();
    private final boolean prefersLocal = SQLConf.get().timestampType() instanceof TimestampNTZType;

    TextTimes(CSVOptions csv, DateSpelling spelling, Function<DataType, Function<String, Object>> sparks) {
        this.csv = csv;
        this.spelling = spelling;
        this.sparks = sparks;
        FORMAT_OPTIONS.forEach((option, type) -> {
            if (csv.parameters().contains(option)) {
                formatted.add(type);
            }
        });
    }

    boolean hasFormats() {
        return !formatted.isEmpty();
    }

    ValueKinds kinds(String text) {
        boolean date = csv.preferDate()
                && (formatted.contains(DataTypes.DateType) || (text.length() <= DATE_LENGTH && isUsual(text)))
                && fits(DataTypes.DateType, text);
        return date ? ValueKinds.of(ValueKinds.DATE) : timestampKinds(text);
    }

    ValueKinds timestampKinds(String text) {
        if (prefersLocal && isTimestamp(DataTypes.TimestampNTZType, text)) {
            return ValueKinds.of(ValueKinds.TIMESTAMP_NTZ | timeOfDay(text));
        } else if (isTimestamp(DataTypes.TimestampType, text)) {
            return ValueKinds.of(ValueKinds.TIMESTAMP | timeOfDay(text));
        }
        Object other = hasFormats() ? FailedConversion.OTHER_TYPE : spelling.read(text);
        if (other == FailedConversion.DAY_OR_MONTH) {
            return ValueKinds.of(ValueKinds.OTHER_DATE | (text.contains(":") ? ValueKinds.TIME_OF_DAY : 0));
        }
        return other instanceof String iso && isTimestamp(DataTypes.TimestampType, iso)
                ? ValueKinds.of(ValueKinds.OTHER_DATE | timeOfDay(iso))
                : ValueKinds.of(ValueKinds.TEXT);
    }

    /** @param declared whether someone chose the type. To choose a TIMESTAMP is to ask for whole microseconds. */
    Function<String, Object> converter(DataType type, boolean declared) {
        return text -> {
            Object value = convert(type, text, declared);
            return value == FailedConversion.OTHER_TYPE && !declared && !(type instanceof DateType)
                    ? widened(type, text)
                    : value;
        };
    }

    private Object convert(DataType type, String text, boolean declared) {
        if (!declared
                && text.length() > LENGTH_WITH_MICROS
                && BELOW_MICROS.matcher(text).find()) {
            return FailedConversion.OTHER_TYPE;
        } else if (formatted.contains(type)) {
            return parse(type, text);
        }
        Object read =
                declared && text.length() < DATE_LENGTH && MONTH.matcher(text).matches()
                        ? text + "-01"
                        : spelling.read(text);
        if (!(read instanceof String iso)) {
            return read;
        } else if (type instanceof DateType) {
            return timeOfDay(iso) == 0 ? parse(type, iso.substring(0, DATE_LENGTH)) : FailedConversion.OTHER_TYPE;
        }
        return parse(type, iso);
    }

    /** An inferred column of times also holds the dates that it was widened from, and times that name a zone. */
    private Object widened(DataType type, String text) {
        boolean local = type instanceof TimestampNTZType;
        if (convert(DataTypes.DateType, text, false) instanceof Integer days) {
            var midnight = LocalDate.ofEpochDay(days).atStartOfDay(local ? ZoneOffset.UTC : csv.zoneId());
            return DateTimeUtils.instantToMicros(midnight.toInstant());
        } else if (local && convert(DataTypes.TimestampType, text, false) instanceof Long micros) {
            return DateTimeUtils.localDateTimeToMicros(
                    DateTimeUtils.microsToInstant(micros).atZone(csv.zoneId()).toLocalDateTime());
        }
        return FailedConversion.OTHER_TYPE;
    }

    private boolean isTimestamp(DataType type, String text) {
        return (formatted.contains(type) || isUsual(text)) && fits(type, text);
    }

    private boolean fits(DataType type, String text) {
        return !(convert(type, text, false) instanceof FailedConversion);
    }

    private Object parse(DataType type, String text) {
        return parsers.computeIfAbsent(type, sparks).apply(text);
    }

    private static boolean isUsual(String text) {
        return DateSpelling.startsAsIso(text)
                || (text.length() > 4
                        && text.charAt(4) == '-'
                        && USUAL.matcher(text).matches());
    }

    private static int timeOfDay(String text) {
        boolean midnight = text.length() <= DATE_LENGTH
                || (DateSpelling.startsAsIso(text)
                        && MIDNIGHT.matcher(text)
                                .region(DATE_LENGTH, text.length())
                                .matches());
        return midnight ? 0 : ValueKinds.TIME_OF_DAY;
    }
}
