package dev.millrace.cli;

import static dev.millrace.cli.ReleasedStorage.assertNothingIsRepeated;
import static dev.millrace.cli.ReleasedStorage.unpack;
import static dev.millrace.cli.ReleasedStorage.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Futures;
import dev.millrace.servers.Kafka;
import dev.millrace.servers.Postgres;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Kafka, JDBC and push go on from what a release stored. The servers are filled again with what the release saw. */
@Tag("integration")
class ReleasedConnectorsTest {
    @TempDir
    static Path temp;

    @TempDir
    Path folder;

    static List<Path> servers() throws Throwable {
        ReleasedStorage released = new ReleasedStorage("servers");
        released.addRelease(workspace -> {
            workspace.write("secrets/postgres/password", Postgres.PASSWORD);
            try (Servers servers = new Servers()) {
                servers.update(workspace);
            }
        });
        return released.archives();
    }

    @ParameterizedTest
    @MethodSource("servers")
    void kafkaAndJdbcResume(Path archive) throws IOException, SQLException {
        Workspace workspace = unpack(archive, folder);
        try (Servers servers = new Servers()) {
            assertNothingIsRepeated(servers.update(workspace));

            servers.send("all", "c");
            servers.send("recent", "new");
            servers.postgres.execute("UPDATE customers SET town = 'Bath', version = 6 WHERE id = 1;"
                    + " INSERT INTO customers VALUES (4, 'Ely', 5)");
            servers.update(workspace);
        }

        assertThat(workspace.rows("SELECT * FROM records ORDER BY 1")).containsExactly("[\"a\"]", "[\"b\"]", "[\"c\"]");
        assertThat(workspace.rows("SELECT count_if(value = 'new'), count(*) - count(DISTINCT value) FROM recent"))
                .containsExactly("[1,0]");
        assertThat(workspace.rows("SELECT id, version FROM appended ORDER BY id, version"))
                .containsExactly("[1,1]", "[1,6]", "[2,2]", "[3,5]", "[4,5]");
        assertThat(workspace.rows("SELECT id, __START_AT, __END_AT FROM history ORDER BY 1, 2"))
                .containsExactly("[1,1,6]", "[1,6,null]", "[2,2,null]", "[3,5,null]", "[4,5,null]");
        assertThat(workspace.rows("SELECT id FROM copied ORDER BY id")).containsExactly("[1]", "[2]", "[3]");
    }

    static List<Path> push() throws Throwable {
        ReleasedStorage released = new ReleasedStorage("push");
        released.addRelease(workspace -> {
            workspace.write("secrets/clicks/token", "a-click-token");
            push(workspace, "written");
            update(workspace);
            // A rule that fails keeps these rows waiting.
            workspace.write("src/rule.yaml", """
                    {apiVersion: millrace.dev/v1alpha1, kind: Expectation, metadata: {name: never},
                     spec: {pipelineRef: {name: shop}, datasets: [clicks], condition: "false", action: Fail}}
                    """);
            push(workspace, "waiting");
            Files.delete(workspace.folder().resolve("src/rule.yaml"));
            assertThat(workspace.rows("SELECT * FROM clicks")).containsExactly("[\"written\"]");
        });
        return released.archives();
    }

    @ParameterizedTest
    @MethodSource("push")
    void pushedRowsThatWaitLandAndKnownKeysStayKnown(Path archive) throws IOException, InterruptedException {
        Workspace workspace = unpack(archive, folder);

        update(workspace);
        push(workspace, "written", "waiting", "new");
        update(workspace);

        assertThat(workspace.rows("SELECT * FROM clicks ORDER BY 1"))
                .containsExactly("[\"new\"]", "[\"waiting\"]", "[\"written\"]");
    }

    /** Each page goes in a request of its own, and is that request's key. */
    private static void push(Workspace workspace, String... pages) throws IOException, InterruptedException {
        Workspace.Running run = workspace.start("run", "--continuous", workspace.secretsFlag(), "--listen=127.0.0.1:0");
        try {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> run.err().toString().contains("/insert"));
            URI address = URI.create(StringUtils.substringBetween(run.err().toString(), "Taking rows at ", "\n"));
            for (String page : pages) {
                HttpRequest request = HttpRequest.newBuilder(address)
                        .headers("Authorization", "Bearer a-click-token", "Idempotency-Key", page)
                        .POST(HttpRequest.BodyPublishers.ofString("{\"page\": \"%s\"}".formatted(page)))
                        .build();
                assertThat(HttpClient.newHttpClient()
                                .send(request, HttpResponse.BodyHandlers.discarding())
                                .statusCode())
                        .isEqualTo(200);
            }
        } finally {
            run.interrupt();
        }
    }

    private static final class Servers implements AutoCloseable {
        private final Postgres postgres = new Postgres(Files.createTempDirectory(temp, "postgres"));
        private final Kafka kafka = new Kafka(Files.createTempDirectory(temp, "kafka"));

        Servers() throws IOException, SQLException {
            postgres.start();
            postgres.execute("CREATE TABLE customers (id int, town text, version int);"
                    + " INSERT INTO customers VALUES (1, 'York', 1), (2, 'Hull', 2), (3, 'Ely', 5)");
            send("all", "a");
            send("all", "b");
            send("recent", "old");
        }

        void send(String topic, String value) {
            try (var producer = kafka.producer()) {
                Futures.getUnchecked(producer.send(new ProducerRecord<>(topic, value)));
            }
        }

        List<JsonNode> update(Workspace workspace) throws IOException {
            return ReleasedStorage.update(
                    workspace,
                    workspace.secretsFlag(),
                    "--set=brokers=" + kafka.address(),
                    "--set=port=" + StringUtils.substringBetween(postgres.url(), "127.0.0.1:", "/"));
        }

        @Override
        public void close() throws IOException {
            kafka.close();
            postgres.close();
        }
    }
}
