package dev.millrace.runner.spark.policy;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.millrace.protocol.Json;
import dev.millrace.runner.secret.Redaction;
import dev.millrace.runner.spark.Scala;
import dev.millrace.runner.spark.Trees;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.classic.ExpressionUtils$;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Option;

/**
 * Leaves in rescued data only the fields of unmasked columns. Any other may be a masked value: under an earlier name, in a cell
 * too many, or within a record that could not be read.
 */
public final class RescuedFields {
    private static final String PATH = "_file_path";

    private RescuedFields() {}

    /** @param shown the names of the fields that stay, in lower case */
    static Column of(String column, List<String> shown) {
        Literal names = new Literal(
                new GenericArrayData(shown.stream().map(UTF8String::fromString).toArray()),
                DataTypes.createArrayType(DataTypes.StringType, false));
        return ExpressionUtils$.MODULE$.column(new StaticInvoke(
                RescuedFields.class,
                DataTypes.StringType,
                "keep",
                Scala.seq(List.of(Trees.column(column), names)),
                Scala.seq(List.of()),
                true,
                false,
                true,
                Option.empty()));
    }

    /** Spark's generated code calls this. */
    public static UTF8String keep(UTF8String rescued, ArrayData shown) {
        return UTF8String.fromString(keep(rescued.toString(), name -> {
            UTF8String wanted = UTF8String.fromString(name.toLowerCase(Locale.ROOT));
            return IntStream.range(0, shown.numElements()).anyMatch(i -> wanted.equals(shown.getUTF8String(i)));
        }));
    }

    /** In text that is no object, fields cannot be told apart. Those that stay are copied as written. */
    static String keep(String rescued, Predicate<String> shown) {
        if (!rescued.stripLeading().startsWith("{")) {
            return Redaction.MASK;
        }
        ObjectNode kept = Json.MAPPER.createObjectNode();
        try (JsonParser in = Json.MAPPER.createParser(rescued.toCharArray())) {
            in.nextToken();
            while (in.nextToken() == JsonToken.FIELD_NAME) {
                String name = in.currentName();
                in.nextToken();
                int start = (int) in.currentTokenLocation().getCharOffset();
                in.skipChildren().finishToken();
                String value =
                        rescued.substring(start, (int) in.currentLocation().getCharOffset());
                if (name.equals(PATH) ? showsAllFolders(value, shown) : shown.test(name)) {
                    kept.putRawValue(name, new RawValue(value));
                }
            }
            return kept.toString();
        } catch (IOException e) {
            return Redaction.MASK;
        }
    }

    /** A partition's folder has a column's value in its name. */
    private static boolean showsAllFolders(String path, Predicate<String> shown) {
        return Arrays.stream(path.split("/", -1))
                .filter(folder -> folder.contains("="))
                .allMatch(folder -> shown.test(StringUtils.substringBefore(folder, "=")));
    }
}
