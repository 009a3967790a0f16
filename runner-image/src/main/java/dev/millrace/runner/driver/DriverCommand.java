package dev.millrace.runner.driver;

import dev.millrace.engine.execution.Engine;
import dev.millrace.engine.execution.Sessions;
import dev.millrace.protocol.DriverApi;
import dev.millrace.protocol.DriverSettings;
import dev.millrace.protocol.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The life of a driver pod. */
final class DriverCommand {
    private static final Logger LOG = LoggerFactory.getLogger(DriverCommand.class);
    private static final Duration COLLECTION_TIMEOUT = Duration.ofMinutes(5);

    /** Within the 30 s that a pod gets by default. */
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);

    /** Hadoop runs its hooks one at a time, highest first. Spark stops at 40, and file systems close at 10. */
    private static final int BEFORE_SPARK = 100;

    private final AtomicReference<@Nullable SparkSession> spark = new AtomicReference<>();

    /** Gives the exit code. */
    int run(TerminationMessage terminationMessage) throws IOException, InterruptedException {
        String token = Main.variable(DriverApi.TOKEN);
        DriverSettings settings = Json.MAPPER.readValue(Main.variable(DriverApi.SETTINGS), DriverSettings.class);
        PodSpark pod = PodSpark.prepare(
                settings, Main.variable(DriverApi.POD_IP), token, Files.createTempDirectory("millrace-driver"));
        var engine = new Engine(configuration -> startSpark(pod, configuration));
        var driver = new Driver(new EngineRuns(engine), terminationMessage, settings.reused());
        ShutdownHookManager.get()
                .addShutdownHook(() -> abandon(driver), BEFORE_SPARK, STOP_TIMEOUT.toSeconds() + 1, TimeUnit.SECONDS);
        try (var server =
                new DriverServer(new InetSocketAddress(DriverApi.PORT), token, driver, DriverServer.Limits.DEFAULT)) {
            LOG.info("The driver takes updates on port {}.", server.port());
            driver.awaitClosing();
            driver.cancelAll(STOP_TIMEOUT);
            // Executors would otherwise stay for as long as this pod does.
            Optional.ofNullable(spark.get()).ifPresent(SparkSession::stop);
            if (!driver.awaitShutdownRequest(COLLECTION_TIMEOUT)) {
                LOG.warn("The operator has not collected the result. It is in this pod's termination message.");
            }
        }
        return driver.exitCode();
    }

    private SparkSession startSpark(PodSpark pod, Map<String, String> configuration) {
        Optional.ofNullable(System.getenv(DriverApi.MEMORY_MIB))
                .ifPresent(memory -> PodSpark.requireMemory(Long.parseLong(memory), "spec.compute.driver.memory"));
        SparkSession session = Sessions.start(pod.settings(configuration));
        spark.set(session);
        return session;
    }

    private static void abandon(Driver driver) {
        try {
            driver.abandonAll(STOP_TIMEOUT);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
