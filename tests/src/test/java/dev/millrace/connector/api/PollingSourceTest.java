package dev.millrace.connector.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.connector.contract.SourceContract;
import dev.millrace.engine.execution.Engine;
import dev.millrace.engine.execution.Lake;
import dev.millrace.engine.execution.Sessions;
import dev.millrace.engine.execution.Update;
import dev.millrace.engine.model.secret.Secrets;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.FlowState;
import dev.millrace.report.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PollingSourceTest extends SourceContract {
    private final String name = UUID.randomUUID().toString();
    private final QueueConnector.Queue queue =
            QueueConnector.QUEUES.computeIfAbsent(name, any -> new QueueConnector.Queue());

    @Override
    protected Map<String, Object> flow() {
        return source("queue", Map.of("name", name));
    }

    @Override
    protected void add(Map<String, String> row) {
        queue.add(row);
    }

    @Override
    protected Map<String, Object> failingFlow(String secretReference) {
        return source("queue", Map.of("name", secretReference));
    }

    @Test
    void sqlTakesAllPagesAndAFieldThatComesAfterThePlan() {
        List.of("1", "2", "3").forEach(id -> queue.add(Map.of("id", id)));
        queue.beforePoll = () -> {
            queue.add(Map.of("id", "4", "note", "late"));
            queue.beforePoll = () -> {};
        };
        Lake lake = new Lake(storage());

        assertThat(lake.run(sql("name")).problems()).isEmpty();

        assertThat(lake.read("t").orderBy("id").collectAsList())
                .map(Object::toString)
                .containsExactly("[1,null]", "[2,null]", "[3,null]", "[4,late]");
        assertThat(queue.waiting).isEmpty();
        assertThat(FileUtils.listFiles(
                        storage().resolve("pipelines/default/test/checkpoints").toFile(),
                        new String[] {"parquet"},
                        true))
                .isEmpty();
    }

    @Test
    void aConnectorThatStaysAtItsPositionIsStopped() {
        queue.staysInPlace = true;
        List.of("1", "2", "3").forEach(id -> queue.add(Map.of("id", id)));
        Lake lake = new Lake(storage());

        assertThat(lake.run(sql("name")).reason()).isEqualTo(Reason.RowsWouldRepeat);

        assertThat(lake.read("t").count()).isEqualTo(2);
    }

    @Test
    void aMisspeltConnectorOrOptionIsNamed() {
        Lake lake = new Lake(storage());
        assertThat(lake.run(sql("nmae")).message()).contains("read_queue has no option nmae", "Did you mean name");
        assertThat(lake.run(sql("name").replace("read_queue", "read_queu")).message())
                .contains("There is no connector for read_queu", "Did you mean read_queue");
    }

    @Test
    void aSecondReadOfAQueueIsRefused() {
        queue.add(Map.of("id", "1"));
        assertThat(new Lake(storage())
                        .run(sql("name") + ";" + sql("name").replace("TABLE t", "TABLE u"))
                        .message())
                .contains("is read twice");
        assertThat(queue.waiting).hasSize(1);
    }

    @Test
    void aStoredPageKeepsAFieldThatTheSourceHasSinceDropped() {
        queue.add(Map.of("id", "1", "note", "kept"));
        Lake lake = new Lake(storage());
        assertThat(lake.run(sql("name")
                                .replace(
                                        "TABLE t",
                                        "TABLE t (CONSTRAINT no EXPECT (id = '0') ON VIOLATION FAIL UPDATE)"))
                        .reason())
                .isEqualTo(Reason.ExpectationFailed);
        queue.fields.remove("note");

        assertThat(lake.run(sql("name")).problems()).isEmpty();

        assertThat(lake.read("t").collectAsList()).map(Object::toString).containsExactly("[1,kept]");
    }

    @Test
    void aFailedAcknowledgementIsRepeatedAndAnEmptyPageMovesThePosition() {
        queue.add(Map.of("id", "1"));
        queue.refusesAcknowledgement = true;
        Lake lake = new Lake(storage());
        assertThat(lake.run(sql("name")).reason()).isEqualTo(Reason.SourceUnavailable);
        queue.refusesAcknowledgement = false;
        List.of("2", "3").forEach(id -> queue.waiting.put(Integer.valueOf(id), Map.of("id", id, "skip", "")));

        assertThat(lake.run(sql("name")).problems()).isEmpty();

        assertThat(lake.read("t").collectAsList()).map(Object::toString).containsExactly("[1]");
        assertThat(queue.waiting).isEmpty();
    }

    @Test
    void aFlowThatRunsOnceWaitsForWhatTheSourcePromises() {
        String once =
                "CREATE STREAMING TABLE t; CREATE FLOW f AS INSERT INTO ONCE t BY NAME SELECT * FROM STREAM read_queue(name => '%s')"
                        .formatted(name);
        queue.add(Map.of("id", "1"));
        queue.promisesMore = true;
        Lake lake = new Lake(storage());
        assertThat(lake.run(once).flows().get(0).state()).isEqualTo(FlowState.Idle);
        queue.promisesMore = false;
        queue.add(Map.of("id", "2"));

        assertThat(lake.run(once).flows().get(0).state()).isEqualTo(FlowState.Completed);

        assertThat(lake.read("t").count()).isEqualTo(2);
    }

    @Test
    void aContinuousUpdateKeepsPolling() {
        queue.add(Map.of("id", "1"));
        Lake lake = new Lake(storage());
        Map<String, Object> spec = Map.of(
                "mode",
                "Continuous",
                "configuration",
                Map.of("pipelines.trigger.interval", "1 second"),
                "sources",
                List.of(Map.of("sql", sql("name"))));
        Update update =
                new Engine(Sessions::start).start(lake.request("one", spec, UpdateRequest.Selection.ALL), event -> {});
        try {
            for (String id : List.of("2", "3")) {
                await().atMost(Duration.ofMinutes(2)).until(queue.waiting::isEmpty);
                queue.add(Map.of("id", id));
            }
            await().atMost(Duration.ofMinutes(2)).until(queue.waiting::isEmpty);
        } finally {
            update.cancel();
        }
        assertThat(update.await().problems()).isEmpty();
        assertThat(lake.read("t").count()).isEqualTo(3);
    }

    @Test
    void pythonReadsItAndItsSecretIsNotStored(@TempDir Path secrets) throws IOException {
        Files.writeString(Files.createDirectory(secrets.resolve("queues")).resolve("name"), name);
        queue.add(Map.of("id", "1"));
        String python = """
        import dlt

        @dlt.table
        def t():
            return spark.readStream.format("queue").option("name", dbutils.secrets.get("queues", "name")).load()
        """;
        Lake lake = new Lake(storage());
        Map<String, Object> spec = Map.of(
                "configuration",
                Map.of(Secrets.FOLDER, secrets.toString()),
                "sources",
                List.of(Map.of("python", python)));

        assertThat(new Engine(Sessions::start)
                        .start(lake.request("one", spec, UpdateRequest.Selection.ALL), event -> {})
                        .await()
                        .problems())
                .isEmpty();

        assertThat(lake.read("t").count()).isEqualTo(1);
        assertThat(FileUtils.listFiles(storage().toFile(), new String[] {"json"}, true))
                .isNotEmpty()
                .allSatisfy(file -> assertThat(file).content().doesNotContain(name));
    }

    private String sql(String option) {
        return "CREATE OR REFRESH STREAMING TABLE t AS SELECT * FROM STREAM read_queue(%s => '%s')"
                .formatted(option, name);
    }
}
