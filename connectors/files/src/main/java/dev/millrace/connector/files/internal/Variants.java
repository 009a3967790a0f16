package dev.millrace.connector.files.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.TypeMerger;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.types.variant.Variant;
import org.apache.spark.types.variant.VariantBuilder;
import org.apache.spark.unsafe.types.VariantVal;

/** VARIANT values, and the option singleVariantColumn. */
final class Variants {
    /** Records have a limit of their own. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private Variants() {}

    static StructType onlyColumn(ReadOptions options) {
        return new StructType().add(options.text("singleVariantColumn").orElseThrow(), DataTypes.VariantType);
    }

    static int position(StructType columns, ReadOptions options) {
        int index =
                TypeMerger.indexOf(columns, options.text("singleVariantColumn").orElseThrow(), false);
        if (index < 0 || !(columns.fields()[index].dataType() instanceof VariantType)) {
            throw ReadErrors.of(
                    "The schema has no VARIANT column with the name that singleVariantColumn gives.",
                    "Add it to the schema.");
        }
        return index;
    }

    /** Empty if the JSON repeats a key or is too large for a VARIANT. */
    static Optional<VariantVal> parse(String json) {
        try (JsonParser parser = new ExactNumbers(JSON.createParser(json))) {
            parser.nextToken();
            Variant variant = VariantBuilder.parseJson(parser, false);
            return Optional.of(new VariantVal(variant.getValue(), variant.getMetadata()));
        } catch (IOException | RuntimeException e) {
            return Optional.empty();
        }
    }

    /** Passes a number off as a string if Spark would round it, as it takes a DOUBLE for what is no plain DECIMAL. */
    private static final class ExactNumbers extends JsonParserDelegate {
        ExactNumbers(JsonParser parser) {
            super(parser);
        }

        @Override
        public JsonToken currentToken() {
            JsonToken token = delegate.currentToken();
            try {
                return token != null && token.isNumeric() && isRounded(delegate.getText())
                        ? JsonToken.VALUE_STRING
                        : token;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private static boolean isRounded(String text) {
            if (text.length() <= DecimalType.MAX_PRECISION() && !StringUtils.containsAny(text, "eE")) {
                return false;
            }
            NumberLiteral number = NumberLiteral.of(text);
            return number == null || number.as(DataTypes.DoubleType, false) == null;
        }
    }
}
