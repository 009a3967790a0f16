package dev.millrace.engine.storage;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** A real S3 server on loopback, with the bucket {@code lake}. It needs {@code weed} on the PATH. */
final class SeaweedFs implements AutoCloseable {
    private static final String KEY = "millrace";
    private static final String SECRET = "not-a-real-secret";

    private final Process process;
    private final String endpoint;

    SeaweedFs(Path folder) throws IOException {
        Path identities = Files.writeString(folder.resolve("s3.json"), """
                {"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
                  "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
                """.formatted(KEY, SECRET));
        Files.createDirectories(folder.resolve("data"));
        var command = new ArrayList<>(List.of(
                "weed",
                "server",
                "-dir=data",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=50",
                "-volume.minFreeSpace=0",
                "-s3",
                "-s3.port.iceberg=0",
                "-s3.config=" + identities));
        Iterator<Integer> ports = freePorts(8).iterator();
        int s3 = ports.next();
        command.add("-s3.port=" + s3);
        for (String flag : List.of(
                "s3.port.grpc",
                "master.port",
                "master.port.grpc",
                "volume.port",
                "volume.port.grpc",
                "filer.port",
                "filer.port.grpc")) {
            command.add("-" + flag + "=" + ports.next());
        }
        endpoint = "http://127.0.0.1:" + s3;
        process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("weed.log").toFile())
                .start();
        try (S3Client client = S3Client.builder()
                .endpointOverride(URI.create(endpoint))
                .forcePathStyle(true)
                .region(Region.US_EAST_1)
                .credentialsProvider(() -> AwsBasicCredentials.create(KEY, SECRET))
                .build()) {
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .untilAsserted(() -> client.createBucket(bucket -> bucket.bucket("lake")));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** As a Pipeline would give it to its pods. */
    Map<String, String> environment() {
        return environment(endpoint);
    }

    private static Map<String, String> environment(String endpoint) {
        return Map.of(
                "AWS_ENDPOINT_URL", endpoint,
                "AWS_REGION", "us-east-1",
                "AWS_ACCESS_KEY_ID", KEY,
                "AWS_SECRET_ACCESS_KEY", SECRET,
                "AWS_EC2_METADATA_DISABLED", "true");
    }

    /** For this JVM, whose environment cannot change. */
    Configuration hadoop() {
        return hadoop(endpoint);
    }

    static Configuration hadoop(String endpoint) {
        var hadoop = new Configuration();
        StorageSettings.forHadoop(environment(endpoint)).forEach(hadoop::set);
        hadoop.set("fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
        hadoop.set("fs.s3a.access.key", KEY);
        hadoop.set("fs.s3a.secret.key", SECRET);
        return hadoop;
    }

    private static List<Integer> freePorts(int count) throws IOException {
        var sockets = new ArrayList<ServerSocket>();
        for (int i = 0; i < count; i++) {
            sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        }
        for (ServerSocket socket : sockets) {
            socket.close();
        }
        return sockets.stream().map(ServerSocket::getLocalPort).toList();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
