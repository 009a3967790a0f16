package dev.millrace.runner.driver.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.policy.ErrorValues;
import java.util.Base64;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.scheduler.cluster.k8s.KubernetesExecutorBackend;

/** Runs an executor from the variables that Spark gives the pods it makes. */
public final class ExecutorProcess {
    private ExecutorProcess() {}

    /** Returns when the driver lets it go. {@code token} is the content of the driver's secret file. */
    public static void run(String token, UnaryOperator<String> variable) {
        // Spark takes a file's bytes, in Base64, as the secret.
        System.setProperty("spark.authenticate.secret", Base64.getEncoder().encodeToString(token.getBytes(UTF_8)));
        ErrorValues.keepOutOfTaskLog();
        KubernetesExecutorBackend.main(Map.of(
                        "--driver-url", "SPARK_DRIVER_URL",
                        "--executor-id", "SPARK_EXECUTOR_ID",
                        "--cores", "SPARK_EXECUTOR_CORES",
                        "--app-id", "SPARK_APPLICATION_ID",
                        "--hostname", "SPARK_EXECUTOR_POD_IP",
                        "--resourceProfileId", "SPARK_RESOURCE_PROFILE_ID",
                        "--podName", "SPARK_EXECUTOR_POD_NAME")
                .entrySet()
                .stream()
                .flatMap(option -> Stream.of(option.getKey(), variable.apply(option.getValue())))
                .toArray(String[]::new));
    }
}
