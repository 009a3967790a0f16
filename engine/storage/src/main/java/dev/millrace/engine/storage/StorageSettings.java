package dev.millrace.engine.storage;

import dev.millrace.engine.model.secret.Secrets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/** The settings that make Spark, Delta and Hadoop write to storage safely. */
public final class StorageSettings {
    private static final String HADOOP_PREFIX = "spark.hadoop.";

    private static final Map<String, String> LOG_STORES = Map.of(
            "file", DiskLogStore.class.getName(),
            "s3", S3LogStore.class.getName(),
            "s3a", S3LogStore.class.getName());

    private StorageSettings() {}

    /** Settings for a SparkConf. Apply the user's after them. */
    public static Map<String, String> spark() {
        var settings = new HashMap<String, String>();
        forHadoop(System.getenv()).forEach((key, value) -> settings.put(HADOOP_PREFIX + key, value));
        LOG_STORES.forEach((scheme, store) -> settings.put("spark.delta.logStore." + scheme + ".impl", store));
        return settings;
    }

    /** The settings, with a file system's bare key also under Spark's prefix. Spark's sessions take both spellings. */
    public static Map<String, String> prefixed(Map<String, String> settings) {
        var all = new HashMap<>(settings);
        settings.forEach((key, value) -> {
            if (key.startsWith("fs.")) {
                all.put(HADOOP_PREFIX + key, value);
            }
        });
        return all;
    }

    /** A Hadoop configuration, without starting Spark, from the {@code spark.hadoop.*} and {@code fs.*} keys among these. */
    public static Configuration hadoop(Map<String, String> configuration) {
        var hadoop = new Configuration();
        prefixed(configuration).forEach((key, value) -> {
            if (key.startsWith(HADOOP_PREFIX)) {
                hadoop.set(
                        key.substring(HADOOP_PREFIX.length()),
                        Secrets.of(configuration).fill(key, value));
            }
        });
        return hadoop(hadoop);
    }

    /** A copy in which these settings replace Hadoop's defaults, but nothing that someone has set. */
    static Configuration hadoop(Configuration given) {
        var hadoop = new Configuration(given);
        forHadoop(System.getenv()).forEach((key, value) -> {
            String[] sources = hadoop.getPropertySources(key);
            if (sources == null || Arrays.asList(sources).contains("core-default.xml")) {
                hadoop.set(key, value);
            }
        });
        return hadoop;
    }

    static Map<String, String> forHadoop(Map<String, String> environment) {
        var settings = new HashMap<String, String>();
        LOG_STORES.forEach((scheme, store) -> settings.put("io.delta.kernel.logStore." + scheme + ".impl", store));
        settings.put("fs.file.impl", DiskFileSystem.class.getName());
        settings.put("fs.gs.impl", "com.google.cloud.hadoop.fs.gcs.GoogleHadoopFileSystem");
        settings.put("fs.s3.impl", "org.apache.hadoop.fs.s3a.S3AFileSystem");
        // Hadoop's own list lacks the web identity and the pod identity of a service account.
        settings.put(
                "fs.s3a.aws.credentials.provider",
                String.join(
                        ",",
                        "org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider",
                        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                        "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider"));
        settings.put("fs.s3a.audit.execution.interceptors", BulkDeleteChecksum.class.getName());
        // Lists a log from the version that is wanted, and not from its start.
        settings.put("delta.enableFastS3AListFrom", "true");
        first(environment, "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL").ifPresent(endpoint -> {
            settings.put("fs.s3a.endpoint", endpoint);
            settings.put("fs.s3a.path.style.access", "true");
        });
        first(environment, "AWS_REGION", "AWS_DEFAULT_REGION")
                .ifPresent(region -> settings.put("fs.s3a.endpoint.region", region));
        return settings;
    }

    private static Optional<String> first(Map<String, String> environment, String... names) {
        return Arrays.stream(names)
                .map(name -> environment.getOrDefault(name, ""))
                .filter(value -> !value.isEmpty())
                .findFirst();
    }
}
