package dev.millrace.connector.api;

import dev.millrace.engine.model.secret.Secrets;
import dev.millrace.engine.spark.Scala;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;

/** Works on a connector's options. Their keys ignore letter case, and until they are used they hold only references to secrets. */
public final class ConnectorOptions {
    private ConnectorOptions() {}

    public static Map<String, String> copyOf(Map<String, String> options) {
        Map<String, String> copy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        copy.putAll(options);
        return copy;
    }

    /** A copy for the client that uses them, with their secrets. */
    public static Map<String, String> ready(SparkSession spark, Map<String, String> written) {
        Secrets secrets = Secrets.of(Scala.javaMap(spark.conf().getAll()));
        Map<String, String> options = copyOf(written);
        options.replaceAll((key, value) -> secrets.fill(value));
        Connectors.all().forEach(connector -> connector.adjust(options));
        return options;
    }

    /** A copy in which these options replace all others of where a stream starts. */
    public static Map<String, String> startingAt(Map<String, String> written, Map<String, String> start) {
        Map<String, String> options = copyOf(written);
        options.keySet().removeIf(key -> key.toLowerCase(Locale.ROOT).startsWith("starting"));
        options.putAll(start);
        return options;
    }
}
