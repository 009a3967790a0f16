package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Another implementation of Delta reads each kind of table that Millrace writes. */
@Tag("slow")
class OpenTablesTest {
    private static final String PIPELINE = """
            CREATE STREAMING TABLE raw (CONSTRAINT known EXPECT (id > 0) ON VIOLATION QUARANTINE ROW) PARTITIONED BY (plan)
            TBLPROPERTIES (delta.checkpointInterval = 2)
            AS SELECT * FROM STREAM read_files('${landing}', format => 'json', schema => 'id INT, plan STRING, seq INT');
            CREATE STREAMING TABLE latest CLUSTER BY (id);
            CREATE FLOW one AS AUTO CDC INTO latest FROM STREAM raw KEYS (id) SEQUENCE BY seq;
            CREATE STREAMING TABLE history;
            CREATE FLOW two AS AUTO CDC INTO history FROM STREAM raw KEYS (id) SEQUENCE BY seq STORED AS SCD TYPE 2;
            CREATE MATERIALIZED VIEW per_plan REFRESH POLICY INCREMENTAL AS SELECT plan, count(*) AS n FROM latest GROUP BY plan;
            CREATE MATERIALIZED VIEW spaced AS SELECT id AS `the id` FROM raw;
            CREATE STREAMING TABLE widened AS SELECT CAST(id AS ${type}) AS id FROM STREAM raw;
            CREATE STREAMING TABLE computed (n BIGINT GENERATED ALWAYS AS IDENTITY, id INT, twice INT GENERATED ALWAYS AS (id * 2),
              origin STRING DEFAULT 'web') AS SELECT id FROM STREAM raw;
            CREATE STREAMING TABLE unzoned AS SELECT make_timestamp_ntz(2026, 3, id, 4, 5, 6) AS at FROM STREAM raw;
            CREATE STREAMING TABLE variants AS SELECT id, parse_json(to_json(struct(plan))) AS v FROM STREAM raw;
            CREATE STREAMING TABLE untyped AS SELECT id, NULL AS note FROM STREAM raw;
            """;

    @TempDir
    static Path folder;

    private static Workspace workspace;

    @BeforeAll
    static void run() throws IOException {
        workspace = new Workspace(folder);
        workspace.write("src/p.sql", PIPELINE);
        workspace.write("landing/1.json", """
                {"id": 1, "plan": "free", "seq": 1}
                {"id": 2, "plan": "a b/c", "seq": 1}
                {"id": 3, "plan": "free", "seq": 1}
                {"id": 0, "plan": "free", "seq": 1}
                """);
        workspace.succeeds("--set=type=INT");
        workspace.write("landing/2.json", "{\"id\": 1, \"plan\": null, \"seq\": 2}");
        workspace.succeeds("--set=type=BIGINT", "--statement=DELETE FROM raw WHERE id = 3");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "raw",
                "raw_quarantine",
                "latest",
                "history",
                "per_plan",
                "spaced",
                "widened",
                "computed",
                "unzoned",
                "variants",
                "untyped"
            })
    void deltaRsReadsTheSameRows(String table) throws IOException, InterruptedException {
        String columns = switch (table) {
            case "raw" -> "id, plan, seq";
            case "raw_quarantine" -> "id, plan, _violations";
            case "unzoned" -> "date_part('day', at), date_part('minute', at) AS minute";
            case "variants" -> "id";
            default -> "*";
        };
        List<String> releases = switch (table) {
            case "widened" -> List.of("1.5");
            case "untyped" -> List.of("1.7");
            default -> List.of("1.5", "1.7");
        };
        List<String> rows = workspace.rows("SELECT " + columns + " FROM " + table);
        for (String release : releases) {
            assertThat(read(release, "tables/main/default/" + table, "SELECT " + columns + " FROM t"))
                    .as(release)
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(rows);
        }
    }

    @Test
    void deltaRsReadsTheEventLog() throws IOException, InterruptedException {
        assertThat(read("1.7", "pipelines/default/local/events", "SELECT id, event_type, details FROM t"))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(
                        workspace.rows("SELECT id, event_type, details FROM event_log('local')"));
    }

    private static List<String> read(String release, String table, String query)
            throws IOException, InterruptedException {
        Path python = Path.of(
                Objects.requireNonNull(System.getenv("MILLRACE_CACHE"), "make test-full sets it"),
                "delta-rs-" + release + "/bin/python");
        Process reader = new ProcessBuilder(
                        python.toString(),
                        "src/test/resources/read_with_delta_rs.py",
                        folder.resolve("store").resolve(table).toString(),
                        query)
                .redirectErrorStream(true)
                .start();
        List<String> lines = reader.inputReader(StandardCharsets.UTF_8).lines().toList();
        assertThat(reader.waitFor()).as(String.join("\n", lines)).isZero();
        return lines;
    }
}
