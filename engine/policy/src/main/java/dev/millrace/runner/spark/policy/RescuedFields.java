package dev.millrace.runner.spark.policy;

import dev.millrace.connector.api.RescuedCover;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.Trees;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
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
 *
 * <p>Its full name must not change: plans hold it, and so do stored fingerprints and the names of columns without an alias.
 */
public final class RescuedFields {

    private RescuedFields() {}

    /** The column with only the fields of these names, which are in lower case. */
    public static Column of(String column, List<String> shown) {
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
        return UTF8String.fromString(RescuedCover.keep(rescued.toString(), name -> {
            UTF8String wanted = UTF8String.fromString(name.toLowerCase(Locale.ROOT));
            return IntStream.range(0, shown.numElements()).anyMatch(i -> wanted.equals(shown.getUTF8String(i)));
        }));
    }
}
