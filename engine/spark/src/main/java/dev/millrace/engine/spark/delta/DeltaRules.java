package dev.millrace.engine.spark.delta;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.SparkErrors;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.delta.DeltaConfigs;
import org.apache.spark.sql.delta.GeneratedColumn;
import org.apache.spark.sql.delta.schema.SchemaUtils;
import org.apache.spark.sql.types.StructType;

/** Asks Delta what it would accept, without writing. */
public final class DeltaRules {
    private DeltaRules() {}

    /** The property in Delta's own spelling, or nothing if it is a delta.* key that Delta does not know. */
    public static Map<String, String> property(String key, String value) {
        try {
            return Scala.javaMap(DeltaConfigs.validateConfigurations(Scala.scalaMap(Map.of(key, value))));
        } catch (Exception e) {
            if (SparkErrors.condition(e).startsWith("DELTA_UNKNOWN_CONFIGURATION")) {
                return Map.of();
            }
            throw new ProblemException(
                    Reason.InvalidOption,
                    "The table property %s cannot be %s: %s".formatted(key, value, SparkErrors.summary(e)),
                    "Correct it, or remove it.");
        }
    }

    /** Whether a name holds a character, such as a space, that Delta allows only with column mapping. */
    public static boolean needsColumnMapping(StructType schema) {
        return !SchemaUtils.findInvalidColumnNamesInSchema(schema).isEmpty();
    }

    /** CHAR and VARCHAR as Delta stores them: strings with a length check. */
    public static StructType storable(StructType schema) {
        return CharVarcharUtils.replaceCharVarcharWithStringInSchema(schema);
    }

    public static void check(SparkSession spark, StructType schema) {
        for (var unsupported : Scala.list(SchemaUtils.findUnsupportedDataTypes(schema))) {
            throw new ProblemException(
                    Reason.InvalidQuery,
                    "Delta cannot store the column %s, of type %s."
                            .formatted(
                                    unsupported.column(), unsupported.dataType().sql()),
                    "Cast it to another type, such as STRING or BIGINT.");
        }
        try {
            if (GeneratedColumn.hasGeneratedColumns(schema)) {
                GeneratedColumn.validateGeneratedColumns(spark, schema);
            }
        } catch (Exception e) {
            throw new ProblemException(
                    Reason.InvalidDefinition, SparkErrors.summary(e), "Correct the generated column.");
        }
    }
}
