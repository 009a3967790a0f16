package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.servers.Ports;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A real Hive metastore on Derby, from Spark's Hive jars, and a plain Spark that uses it. Each has a JVM of its own. */
final class Hive implements AutoCloseable {
    private final Path folder;
    private final int port = Ports.free();
    private Process server;

    Hive(Path folder) throws IOException, InterruptedException {
        this.folder = folder;
        run(new ProcessBuilder(
                "mvn",
                "-B",
                "-q",
                "-f",
                Path.of("src/test/hive/pom.xml").toAbsolutePath().toString(),
                "dependency:build-classpath",
                "-DincludeScope=runtime",
                "-Dmdep.outputFile=" + folder.resolve("classpath")));
        start();
    }

    String url() {
        return "thrift://127.0.0.1:" + port;
    }

    void start() throws IOException {
        Path log = folder.resolve("metastore.log");
        server = java(
                        "-Dlog4j.configurationFile=classpath:org/apache/spark/log4j2-defaults.properties",
                        "-Dhive.metastore.schema.verification=false",
                        "-Ddatanucleus.schema.autoCreateAll=true",
                        "-Dhive.metastore.warehouse.dir=" + folder.resolve("warehouse"),
                        "org.apache.hadoop.hive.metastore.HiveMetaStore",
                        "-p",
                        String.valueOf(port))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        await().atMost(Duration.ofMinutes(2))
                .failFast(() ->
                        assertThat(server.isAlive()).as(Files.readString(log)).isTrue())
                .ignoreException(ConnectException.class)
                .until(() -> {
                    new Socket(InetAddress.getLoopbackAddress(), port).close();
                    return true;
                });
    }

    /** The rows of the statements, as JSON. */
    String otherSpark(String... statements) throws IOException, InterruptedException {
        ProcessBuilder spark = java(
                "-Dspark.hadoop.hive.metastore.uris=" + url(),
                Path.of("src/test/hive/OtherSpark.java").toAbsolutePath().toString());
        spark.command().addAll(List.of(statements));
        return run(spark);
    }

    private ProcessBuilder java(String... arguments) throws IOException {
        ProcessBuilder java = new ProcessBuilder(
                ProcessHandle.current().info().command().orElseThrow(),
                "@" + Path.of("../runner-image/jvm.options").toAbsolutePath(),
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1");
        java.command().addAll(List.of(arguments));
        java.environment()
                .putAll(Map.of(
                        "CLASSPATH", Files.readString(folder.resolve("classpath")), "SPARK_LOCAL_IP", "127.0.0.1"));
        return java.directory(folder.toFile());
    }

    private String run(ProcessBuilder command) throws IOException, InterruptedException {
        Path out = folder.resolve("out");
        Path err = folder.resolve("err");
        int code = command.redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start()
                .waitFor();
        assertThat(code).as(Files.readString(out) + Files.readString(err)).isZero();
        return Files.readString(out);
    }

    @Override
    public void close() {
        server.destroyForcibly().onExit().join();
    }
}
