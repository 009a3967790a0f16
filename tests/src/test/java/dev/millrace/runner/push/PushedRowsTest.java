package dev.millrace.runner.push;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.connector.contract.KilledUpdate;
import dev.millrace.engine.execution.Engine;
import dev.millrace.engine.execution.Lake;
import dev.millrace.engine.execution.Sessions;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.protocol.UpdateRequest.Selection;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From endpoints to the table. No update runs while the rows are sent. */
class PushedRowsTest {
    private static final String KEY = "Idempotency-Key";

    @TempDir
    Path folder;

    private Lake lake;

    @BeforeEach
    void setUp() {
        lake = new Lake(folder);
    }

    @Test
    void aKeyLandsOnceThroughAnyReplicaAndInAnyUpdate() throws IOException {
        try (Producer one = new Producer(folder, "id BIGINT");
                Producer other = new Producer(folder, "id BIGINT")) {
            IntStream.range(0, 120)
                    .parallel()
                    .forEach(n -> accepted(n % 2 == 0 ? one : other, "{\"id\":" + n / 3 + "}", KEY, "k" + n / 3));
            accepted(one, "{\"id\":100}");
            accepted(other, "{\"id\":100}");
            assertThat(run("id BIGINT").flows().get(0).outputRows()).isEqualTo(42);

            accepted(other, "{\"id\":7}", KEY, "k7");
            assertThat(run("id BIGINT").flows().get(0).outputRows()).isZero();

            assertThat(one.stored()).isEmpty();
            assertThat(ids("t"))
                    .containsExactlyInAnyOrderElementsOf(
                            LongStream.concat(LongStream.range(0, 40), LongStream.of(100, 100))
                                    .boxed()
                                    .toList());
        }
    }

    @Test
    void aKeyThatIsUsedAgainLandsOtherRowsAndKeysWithoutADigestStillDropRepeats() throws IOException {
        try (Producer producer = new Producer(folder, "id BIGINT")) {
            accepted(producer, "{\"id\":1}", KEY, "old");
            removeDigests(producer);
            accepted(producer, "{\"id\":2}", KEY, "used");
            accepted(producer, "{\"id\":3}", KEY, "used");
            assertThat(run("id BIGINT").flows().get(0).outputRows()).isEqualTo(3);

            accepted(producer, "{\"id\":2}", KEY, "used");
            removeDigests(producer);
            accepted(producer, "{\"id\":1}", KEY, "old");
            accepted(producer, "[ {\"id\": 3} ]", KEY, "used");
            accepted(producer, "{\"id\":4}", KEY, "used");
            accepted(producer, "{\"id\":4}", KEY, "used");
            run("id BIGINT");

            assertThat(ids("t")).containsExactlyInAnyOrder(1L, 2L, 3L, 4L);
        }
    }

    /** Makes the waiting segments like those of an endpoint that computes none. */
    private static void removeDigests(Producer producer) throws IOException {
        for (File segment : FileUtils.listFiles(producer.inbox().toFile(), new String[] {"rows"}, false)) {
            String text = Files.readString(segment.toPath());
            assertThat(text).contains("\"digest\"");
            Files.writeString(segment.toPath(), text.replaceAll("\"digest\":-?\\d+,", ""));
        }
    }

    @Test
    void keepsValuesAndFillsTheTablesOwnColumns() throws IOException {
        String columns =
                "`the id` BIGINT, at TIMESTAMP, day DATE, price DECIMAL(5, 2), tags ARRAY<STRING>, any VARIANT,"
                        + " kind STRING NOT NULL DEFAULT 'plain', twice BIGINT GENERATED ALWAYS AS (`the id` * 2)";
        try (Producer producer = new Producer(folder, columns)) {
            accepted(producer, """
                    {"THE ID": 1, "at": 1772438400000001, "day": 20514, "price": 1.5, "tags": ["é\\n"], "any": {"a": [1]}}
                    {"the id": 2, "at": "2026-03-02T09:00:00+01:00", "day": "2026-03-02", "kind": "own"}
                    """);
        }
        assertThat(run(columns).problems()).isEmpty();

        assertThat(lake.read("t").selectExpr("string(struct(*))").collectAsList())
                .extracting(row -> row.getString(0))
                .containsExactlyInAnyOrder(
                        "{1, 2026-03-02 08:00:00.000001, 2026-03-02, 1.50, [é\n], {\"a\":[1]}, plain, 2}",
                        "{2, 2026-03-02 08:00:00, 2026-03-02, null, null, null, own, 4}");
    }

    @Test
    void aDefaultDoesNotReplaceANull() throws IOException {
        String columns = "id BIGINT, kind STRING DEFAULT 'plain'";
        try (Producer producer = new Producer(folder, columns)) {
            accepted(producer, "{\"id\":1} {\"id\":2,\"KIND\":null } {\"id\":3,\"kind\":\"own\"}");
        }
        assertThat(run(columns).problems()).isEmpty();

        assertThat(lake.read("t").selectExpr("string(struct(*))").collectAsList())
                .extracting(row -> row.getString(0))
                .containsExactlyInAnyOrder("{1, plain}", "{2, null}", "{3, own}");
    }

    @Test
    void rowsThatWaitSurviveColumnsThatTheyDoNotFitAndAMissingFlow() throws IOException {
        try (Producer producer = new Producer(folder, "id BIGINT, note STRING")) {
            accepted(producer, "{\"id\":1,\"note\":\"private\"}");
        }

        assertThat(run("id BIGINT").problems())
                .singleElement()
                .asString()
                .contains("the field note", "earlier columns")
                .doesNotContain("private");
        assertThat(lake.run("CREATE MATERIALIZED VIEW v AS SELECT 1 AS n").warnings())
                .anyMatch(warning -> warning.message().contains("Pushed rows wait in"));
        assertThat(run("id BIGINT, note STRING").warnings())
                .noneMatch(warning -> warning.message().contains("Pushed rows"));
        assertThat(ids("t")).containsExactly(1L);

        assertThat(run(request("id BIGINT, note STRING", new Selection(List.of(), List.of("t"), false)))
                        .problems())
                .extracting(Problem::reason)
                .containsExactly(Reason.RefreshRefused);
    }

    @Test
    void theLogHasItsCheckpointWhenTheUpdateEnds() throws IOException {
        Map<String, Object> fields =
                Map.of("configuration", Map.of("spark.databricks.delta.properties.defaults.checkpointInterval", "1"));
        try (Producer producer = new Producer(folder, "id BIGINT")) {
            accepted(producer, "{\"id\":1}");
        }

        run(lake.request("only", fields, Map.of("f", Producer.flow("id BIGINT")), Selection.ALL));

        assertThat(Path.of(lake.table("t"), "_delta_log/%020d.checkpoint.parquet".formatted(1)))
                .exists();
    }

    @Test
    @Tag("slow")
    void everyAcceptedRowIsWrittenOnceWhereverTheUpdateDies() throws IOException {
        String columns = "id BIGINT, CONSTRAINT lucky EXPECT (uuid() > '8') ON VIOLATION QUARANTINE ROW";
        try (Producer producer = new Producer(folder, columns)) {
            for (int round = 1; round <= 2; round++) {
                IntStream.range(0, 20 * round).forEach(n -> accepted(producer, "{\"id\":" + n + "}", KEY, "k" + n));

                KilledUpdate survival = lake.runDyingEverywhere(request(columns, Selection.ALL));

                assertThat(survival.report().problems()).isEmpty();
                assertThat(survival.deaths()).isGreaterThan(4);
                assertThat(Stream.concat(ids("t").stream(), ids("t_quarantine").stream()))
                        .containsExactlyInAnyOrderElementsOf(
                                LongStream.range(0, 20L * round).boxed().toList());
                assertThat(producer.stored()).isEmpty();
            }
        }
    }

    private static void accepted(Producer producer, String body, String... headers) {
        Producer.Answer answer = producer.send(body, headers);
        assertThat(answer.status()).as(answer.message()).isEqualTo(200);
    }

    private UpdateRequest request(String columns, Selection selection) {
        return lake.request(
                UUID.randomUUID().toString(),
                Map.of("development", true),
                Map.of("f", Producer.flow(columns)),
                selection);
    }

    private Report run(String columns) {
        return run(request(columns, Selection.ALL));
    }

    private static Report run(UpdateRequest request) {
        return new Engine(Sessions::start).start(request, event -> {}).await();
    }

    private List<Long> ids(String table) {
        return lake.read(table).select("id").collectAsList().stream()
                .map(row -> row.getLong(0))
                .toList();
    }
}
