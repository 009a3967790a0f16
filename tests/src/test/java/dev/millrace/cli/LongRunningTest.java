package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class LongRunningTest {
    private static final String STREAMS = """
            SET pipelines.trigger.interval = 1 second;
            CREATE STREAMING TABLE raw AS SELECT * FROM STREAM read_files('${landing}', format => 'json');
            CREATE STREAMING TABLE checked (CONSTRAINT small EXPECT (n < 100) ON VIOLATION FAIL UPDATE) AS SELECT * FROM STREAM raw;
            CREATE MATERIALIZED VIEW total AS SELECT sum(n) AS n FROM checked;
            CREATE MATERIALIZED VIEW daily TBLPROPERTIES ('pipelines.trigger.interval' = '1 day') AS SELECT count(*) AS n FROM raw;
            """;

    private Workspace workspace;
    private Workspace.Running running;

    @BeforeEach
    void setUp(@TempDir Path folder) {
        workspace = new Workspace(folder);
    }

    @AfterEach
    void stop() {
        running.interrupt();
    }

    @Test
    void continuousFlowsFollowTheirSourcesAndFailAlone() throws IOException {
        workspace.write("src/p.sql", STREAMS);
        workspace.write("landing/1.json", "{\"n\":1}");
        running = workspace.start("run", "--continuous");
        awaitRows("SELECT total.n, daily.n FROM total, daily", "[1,1]");

        assertThat(workspace.run().err()).contains("LeaseHeld");

        workspace.write("landing/2.json", "{\"n\":2,\"added\":\"later\"}");
        awaitRows("SELECT total.n, daily.n, (SELECT max(added) FROM checked) FROM total, daily", "[3,1,\"later\"]");

        workspace.write("landing/3.json", "{\"n\":300}");
        awaitOutput("main.default.total is Stopped");
        workspace.write("landing/4.json", "{\"n\":4}");
        awaitRows("SELECT count(*) FROM raw", "[4]");

        Workspace.Result result = running.interrupt();
        assertThat(result.code()).isEqualTo(1);
        assertThat(result.json()
                        .get("flows")
                        .valueStream()
                        .map(flow -> flow.get("state").asText() + " " + flow.get("outputRows")))
                .containsExactly("Stopped 4", "Failed 2", "Stopped 1", "Stopped 1");
        assertThat(result.json().findValues("retries")).allMatch(retries -> retries.asInt() == 0);
    }

    @Test
    void aStreamGoesOnAfterTheOnceFlowOfItsSource() throws IOException {
        workspace.write("src/p.sql", """
                CREATE STREAMING TABLE t AS SELECT n FROM STREAM read_files('${landing}', format => 'json') WHERE n > 1;
                CREATE FLOW history AS INSERT INTO ONCE t BY NAME SELECT n FROM read_files('${landing}', format => 'json') WHERE n = 1;
                """);
        workspace.write("landing/1.json", "{\"n\":1}\n{\"n\":2}\n");
        running = workspace.start("run", "--continuous");
        awaitRows("SELECT sum(n) FROM t", "[3]");

        workspace.write("landing/2.json", "{\"n\":2}\n");
        awaitRows("SELECT sum(n) FROM t", "[5]");

        assertThat(running.interrupt().code()).isZero();
    }

    @Test
    void watchRunsEachEditAndSurvivesABrokenOne() throws IOException {
        workspace.write("src/p.sql", "CREATE MATERIALIZED VIEW v AS SELECT 1 AS n");
        running = workspace.start("run", "--watch");
        awaitRows("SELECT * FROM v", "[1]");

        workspace.write("src/p.sql", "CREATE MATERIALIZED VIEW v AS SELECT nothing");
        awaitOutput("p.sql:1: error");
        workspace.write("src/p.sql", "CREATE MATERIALIZED VIEW v AS SELECT 'two' AS n, 2 AS m");
        awaitRows("SELECT * FROM v", "[\"two\",2]");

        assertThat(running.interrupt().code()).isZero();
    }

    @Test
    void aBrokenEditLeavesAStreamRunningAndAGoodOneResumesIt() throws IOException {
        String table =
                "SET pipelines.trigger.interval = 1 second; CREATE STREAMING TABLE t AS SELECT %s AS n FROM STREAM read_files('${landing}', format => 'json')";
        workspace.write("src/p.sql", table.formatted("n"));
        running = workspace.start("run", "--continuous", "--watch");
        awaitOutput("main.default.t is Idle");

        workspace.write("landing/1.json", "{\"n\":1}");
        awaitRows("SELECT sum(n) FROM t", "[1]");
        workspace.write("src/p.sql", table.formatted("string(n)"));
        awaitOutput("The running update goes on");
        workspace.write("landing/2.json", "{\"n\":2}");
        awaitRows("SELECT sum(n) FROM t", "[3]");

        workspace.write("src/p.sql", table.formatted("n * 10"));
        awaitOutput("main.default.t is Stopped");
        workspace.write("landing/3.json", "{\"n\":4}");
        awaitRows("SELECT sum(n) FROM t", "[43]");
    }

    private void awaitRows(String query, String row) {
        patiently()
                .untilAsserted(() -> assertThat(workspace.rows(query))
                        .as(running.err().toString())
                        .containsExactly(row));
    }

    private void awaitOutput(String text) {
        patiently().untilAsserted(() -> assertThat(running.err().toString()).contains(text));
    }

    private static org.awaitility.core.ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(3)).pollInterval(Duration.ofSeconds(1));
    }
}
