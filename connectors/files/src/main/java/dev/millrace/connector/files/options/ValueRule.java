package dev.millrace.connector.files.options;

import dev.millrace.connector.files.schema.SchemaHints;
import dev.millrace.engine.model.text.Times;
import java.nio.charset.Charset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.types.StructType;

/**
 * What the value of an option must be.
 *
 * @param expected the rule in words
 * @param choices the values to suggest from, if there is a fixed list
 */
record ValueRule(String expected, List<String> choices, Predicate<String> test) {
    static final ValueRule ANY = of("any text", value -> true);
    static final ValueRule TEXT = of("some text", value -> !value.isEmpty());
    static final ValueRule FLAG = oneOf(List.of("true", "false"));
    static final ValueRule CHARACTER = of("one character, or none", value -> value.length() <= 1);
    static final ValueRule BYTES = of("a size such as 10g", value -> OptionValues.bytes(value) > 0);
    static final ValueRule RECORD_BYTES = of(
            "a size such as 100m, up to 1g",
            value -> OptionValues.bytes(value) > 0 && OptionValues.bytes(value) <= 1 << 30);
    static final ValueRule RATIO =
            of("a number above 0, up to 1", value -> Double.parseDouble(value) > 0 && Double.parseDouble(value) <= 1);
    static final ValueRule TIME = parsed("a time such as 2025-01-31T08:00:00", value -> Times.parse(value, "Z"));
    static final ValueRule SPAN = parsed("a span such as 30 days", OptionValues::span);
    static final ValueRule ZONE = parsed("a time zone such as Europe/Berlin", Times::zone);
    static final ValueRule CHARSET = parsed("an encoding such as UTF-8, UTF-16 or windows-1252", Charset::forName);
    static final ValueRule PATTERN = parsed("a pattern such as dd.MM.yyyy HH:mm", DateTimeFormatter::ofPattern);
    static final ValueRule LOCALE =
            parsed("a language tag such as de-DE", value -> new Locale.Builder().setLanguageTag(value));
    static final ValueRule GLOB = parsed("a glob such as *.{csv,tsv}", Glob::forNames);
    static final ValueRule COLUMNS = parsed("columns such as 'id INT, name STRING'", StructType::fromDDL);
    static final ValueRule HINTS = parsed("columns such as 'id INT, address.zip STRING'", SchemaHints::parse);
    static final ValueRule AVRO =
            parsed("an Avro schema in JSON", value -> new org.apache.avro.Schema.Parser().parse(value));

    static ValueRule oneOf(List<String> choices) {
        return new ValueRule(
                "one of " + String.join(", ", choices),
                choices,
                value -> choices.stream().anyMatch(value::equalsIgnoreCase));
    }

    static ValueRule atLeast(int least) {
        return of("a whole number from " + least + " up", value -> Integer.parseInt(value) >= least);
    }

    static ValueRule of(String expected, Predicate<String> test) {
        return new ValueRule(expected, List.of(), test);
    }

    private static ValueRule parsed(String expected, Function<String, ?> parser) {
        return of(expected, value -> parser.apply(value) != null);
    }

    boolean allows(String value) {
        try {
            return test.test(value);
        } catch (Exception e) {
            // Spark's parser throws a checked exception that it does not declare.
            return false;
        }
    }
}
