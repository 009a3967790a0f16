package dev.millrace.runner.connector;

import dev.millrace.runner.secret.Redaction;
import dev.millrace.runner.secret.Secrets;
import dev.millrace.runner.spark.Scala;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;

/** Makes a connector's options ready for use. Until then they hold only references to secrets. */
public final class ConnectorOptions {
    /** Databricks keeps Kafka's classes under this prefix. */
    private static final Pattern SHADED = Pattern.compile("\\bkafkashaded\\.(?=org\\.apache\\.kafka\\.)");

    private static final String CURSOR_FETCH = "useCursorFetch";

    private ConnectorOptions() {}

    public static Map<String, String> ready(SparkSession spark, Map<String, String> written) {
        Secrets secrets = Secrets.of(Scala.javaMap(spark.conf().getAll()));
        Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        written.forEach((key, value) -> {
            String ready = SHADED.matcher(secrets.fill(value)).replaceAll("");
            if (key.equalsIgnoreCase("kafka.sasl.jaas.config")) {
                Redaction.add(ready);
            }
            options.put(key, ready);
        });
        String url = options.getOrDefault("url", "");
        // Otherwise MySQL's driver passes over the fetch size, and holds the whole result in memory.
        if (url.startsWith("jdbc:mysql:") && options.containsKey("fetchsize") && !url.contains(CURSOR_FETCH)) {
            options.putIfAbsent(CURSOR_FETCH, "true");
        }
        return options;
    }
}
