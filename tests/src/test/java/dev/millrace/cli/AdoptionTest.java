package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.execution.Sessions;
import dev.millrace.protocol.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class AdoptionTest {
    private static final String HISTORY = """
            CREATE STREAMING TABLE raw AS SELECT * FROM STREAM read_files('${landing}', format => 'json', schema => 'id INT, plan STRING, seq INT');
            CREATE STREAMING TABLE plans;
            CREATE FLOW apply AS AUTO CDC INTO plans FROM STREAM raw KEYS (id) SEQUENCE BY seq COLUMNS * EXCEPT (seq) STORED AS SCD TYPE 2;
            CREATE STREAMING TABLE seen AS SELECT id FROM STREAM raw;
            """;
    private static final String COPY = "CREATE STREAMING TABLE copy AS SELECT * FROM STREAM feed;";

    private Workspace workspace;

    @BeforeEach
    void setUp(@TempDir Path folder) {
        workspace = new Workspace(folder);
    }

    @Test
    void aHistoryThatPlainSparkWroteIsContinued() throws IOException {
        save("elsewhere/raw", "(1, 'free', 10), (1, 'pro', 20), (2, 'free', 10) AS t(id, plan, seq)");
        save("store/tables/main/default/seen", "(1), (1), (2) AS t(id)");
        save(
                "store/tables/main/default/plans",
                "(1, 'free', 10, 20), (1, 'pro', 20, NULL), (2, 'free', 10, 15) AS t(id, plan, __START_AT, __END_AT)");
        workspace.write("landing/old.json", "{\"id\": 1, \"plan\": \"free\", \"seq\": 10}");
        Files.setLastModifiedTime(
                workspace.folder().resolve("landing/old.json"), FileTime.from(Instant.parse("2020-01-01T00:00:00Z")));
        workspace.write("landing/new.json", """
                {"id": 1, "plan": "max", "seq": 30}
                {"id": 1, "plan": "late", "seq": 15}
                {"id": 2, "plan": "pro", "seq": 40}
                """);
        Map<String, Long> original = workspace.files("elsewhere");
        declare("shop", HISTORY);
        assertThat(workspace.run().all()).contains("TableOwnedElsewhere", "spec.adopt");

        declare(
                "shop",
                HISTORY,
                Map.of(
                        "table",
                        "raw",
                        "path",
                        workspace.folder().resolve("elsewhere/raw").toString(),
                        "after",
                        "2021-01-01"),
                Map.of("table", "plans"),
                Map.of("table", "seen"));
        assertThat(workspace.succeeds().all()).contains("main.default.plans is adopted at version 0");
        workspace.write("landing/next.json", "{\"id\": 1, \"plan\": \"between\", \"seq\": 25}");
        workspace.succeeds();

        assertThat(workspace.rows("SELECT * FROM plans ORDER BY id, __START_AT"))
                .containsExactly(
                        "[1,\"free\",10,15]",
                        "[1,\"late\",15,20]",
                        "[1,\"pro\",20,25]",
                        "[1,\"between\",25,30]",
                        "[1,\"max\",30,null]",
                        "[2,\"free\",10,15]",
                        "[2,\"pro\",40,null]");
        assertThat(workspace.rows("SELECT (SELECT count(*) FROM raw), (SELECT count(*) FROM seen)"))
                .containsExactly("[7,7]");
        assertThat(workspace.files("elsewhere")).isEqualTo(original);
    }

    @Test
    void aTableThatDoesNotFitOrWouldRepeatRowsIsRefusedUntouched() throws IOException {
        workspace.rows("CREATE TABLE feed AS SELECT 1 AS id, 'a' AS name");
        save("store/tables/main/default/copy", "('1', 'a') AS t(id, title)");
        save("store/tables/main/default/twin", "(1, 'a') AS t(id, name)");
        save("store/tables/main/default/total", "(1L) AS t(n)");
        workspace.write("store/tables/main/default/plain/part-0.parquet", "");
        Map<String, Long> before = workspace.files("store/tables");
        String both = COPY
                + "CREATE STREAMING TABLE twin AS SELECT * FROM STREAM feed; CREATE STREAMING TABLE total AS SELECT count(*) AS n FROM STREAM feed;";
        declare(
                "shop",
                COPY.replace("copy", "plain"),
                Map.of(
                        "table",
                        "plain",
                        "path",
                        workspace
                                .folder()
                                .resolve("store/tables/main/default/twin")
                                .toString()));
        assertThat(workspace.run().all()).contains("already has files in its own folder");

        declare(
                "shop",
                both,
                Map.of("table", "copy", "after", "2021-01-01"),
                Map.of("table", "twin"),
                Map.of("table", "total", "after", "2021-01-01"));

        assertThat(workspace.run().all())
                .contains(
                        "spec.adopt[0]",
                        "the table has id STRING, and the definition INT",
                        "only the definition has name STRING",
                        "only the table has title STRING",
                        "spec.adopt[1]",
                        "Set after",
                        "which would start empty");
        assertThat(workspace.files("store/tables")).isEqualTo(before);
    }

    @Test
    void aTableMovesBetweenPipelinesWithItsCheckpoint() throws IOException {
        workspace.rows("CREATE TABLE feed AS SELECT 1 AS id");
        declare("first", COPY);
        workspace.succeeds();
        workspace.rows("INSERT INTO feed VALUES (2)");
        declare("second", COPY, Map.of("table", "copy"));
        assertThat(workspace.run().all()).contains("set previousOwner to default/first");

        Map<String, String> entry = Map.of("table", "copy", "previousOwner", "default/first");
        declare(
                "second",
                "CREATE STREAMING TABLE copy; CREATE FLOW other AS INSERT INTO copy BY NAME SELECT * FROM STREAM feed",
                entry);
        assertThat(workspace.run().all()).contains("AdoptionRefused", "would read again");
        declare("second", COPY, entry);
        workspace.succeeds();
        declare("first", COPY);

        assertThat(workspace.run().all()).contains("TableOwnedElsewhere", "default/second");
        assertThat(workspace.rows("SELECT id FROM copy ORDER BY id")).containsExactly("[1]", "[2]");
    }

    private void save(String folder, String values) {
        Sessions.start(Map.of())
                .sql("SELECT * FROM VALUES " + values)
                .write()
                .format("delta")
                .save(workspace.folder().resolve(folder).toString());
    }

    private void declare(String name, String sql, Object... adopt) throws IOException {
        Object spec =
                Map.of("storage", Map.of("claimName", "lake"), "sources", List.of(Map.of("sql", sql)), "adopt", adopt);
        workspace.write(
                "src/pipeline.yaml",
                Json.MAPPER.writeValueAsString(Map.of(
                        "apiVersion",
                        "millrace.dev/v1alpha1",
                        "kind",
                        "Pipeline",
                        "metadata",
                        Map.of("name", name),
                        "spec",
                        spec)));
    }
}
