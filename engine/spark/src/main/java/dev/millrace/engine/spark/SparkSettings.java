package dev.millrace.engine.spark;

import com.google.common.base.Splitter;
import dev.millrace.engine.model.secret.Secrets;
import dev.millrace.engine.storage.StorageSettings;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.StaticSQLConf;

/** Sorts a pipeline's settings into those for Spark's start, those for a session, and those that Millrace keeps for itself. */
public final class SparkSettings {
    public static final String PARTITIONS = "spark.sql.shuffle.partitions";
    public static final String INITIAL_PARTITIONS = "spark.sql.adaptive.coalescePartitions.initialPartitionNum";
    public static final String EXTENSIONS = "spark.sql.extensions";

    private static final String FORGETS_BATCHES =
            "spark.databricks.delta.properties.defaults.setTransactionRetentionDuration";

    public static final Map<String, String> FIXED = Map.of(
            // These would also pass over a missing file of a Delta table. For other files, read_files has options.
            "spark.sql.files.ignoreMissingFiles",
            "false",
            "spark.sql.files.ignoreCorruptFiles",
            "false",
            // Rows are counted from the statistics of the files that hold them.
            "spark.databricks.delta.stats.collect",
            "true",
            // This rule would run expectations inside the optimizer, where they cannot be counted.
            "spark.sql.optimizer.excludedRules",
            "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation",
            "spark.sql.catalog.spark_catalog",
            "org.apache.spark.sql.delta.catalog.DeltaCatalog",
            // Parameters are filled in before parsing. Spark's own ${env:..} would put secrets into error messages.
            "spark.sql.variable.substitute",
            "false");

    private SparkSettings() {}

    /** Whether the setting counts only when Spark starts, and so cannot differ between flows or updates. */
    public static boolean isFixedAtStart(String key) {
        return key.startsWith("spark.")
                && (isStatic(key) || !(key.startsWith("spark.sql.") || key.startsWith("spark.databricks.")));
    }

    /** Spark knows most such keys only once the object that declares them is loaded, which in a new JVM it is not yet. */
    private static boolean isStatic(String key) {
        return key.equals(StaticSQLConf.SPARK_SESSION_EXTENSIONS().key()) || SQLConf.isStaticConfigKey(key);
    }

    /** Whether the value asks Databricks to tune the setting, where Spark wants a number. */
    public static boolean isLeftToDatabricks(String key, String value) {
        return key.equals(PARTITIONS) && value.equalsIgnoreCase("auto");
    }

    /** Whether Millrace depends on its own value of this setting. */
    public static boolean isReserved(String key) {
        return key.equals(FORGETS_BATCHES) || FIXED.containsKey(key);
    }

    /** The classes that a value of {@link #EXTENSIONS} names. */
    public static List<String> extensions(String value) {
        return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(value);
    }

    /** Of a pipeline's settings, those that Spark takes as it starts. */
    public static Map<String, String> forStart(Map<String, String> settings) {
        Map<String, String> taken = new TreeMap<>(Secrets.forSpark(StorageSettings.prefixed(settings)));
        taken.keySet().removeIf(key -> !isFixedAtStart(key));
        return taken;
    }

    /** Of a pipeline's settings, those that a session takes. Throws on a value that Spark refuses. */
    public static Map<String, String> forSession(Map<String, String> settings) {
        Map<String, String> taken = new TreeMap<>(settings);
        taken.keySet().removeIf(key -> !key.startsWith("spark.") || isFixedAtStart(key) || isReserved(key));
        taken.entrySet().removeIf(setting -> isLeftToDatabricks(setting.getKey(), setting.getValue()));
        // Only a session gets secrets, and no digest or parser.
        taken.values().removeIf(Secrets::areIn);
        SQLConf trial = new SQLConf();
        taken.forEach((key, value) -> {
            try {
                trial.setConfString(key, value);
            } catch (Exception e) {
                throw new ProblemException(
                        Reason.InvalidOption,
                        "The setting " + key + " is refused: " + SparkErrors.summary(e),
                        "Correct its value, or remove it.");
            }
        });
        followPartitions(taken);
        return taken;
    }

    /** A number of partitions that the user has chosen holds for adaptive execution too, as it does in plain Spark. */
    public static void followPartitions(Map<String, String> settings) {
        if (settings.containsKey(PARTITIONS)) {
            settings.putIfAbsent(INITIAL_PARTITIONS, settings.get(PARTITIONS));
        }
    }

    public static SQLConf sqlConf(Map<String, String> settings) {
        SQLConf conf = new SQLConf();
        conf.setConfString("spark.sql.session.timeZone", "UTC");
        conf.setConfString("spark.sql.variable.substitute", "false");
        forSession(settings).forEach(conf::setConfString);
        return conf;
    }

    /** Hadoop's settings with the session's on top. */
    public static Configuration hadoop(SparkSession spark) {
        return spark.sessionState().newHadoopConf();
    }

    /** A size such as 10g, as Spark reads it. */
    public static long bytes(String size) {
        return JavaUtils.byteStringAsBytes(size);
    }
}
