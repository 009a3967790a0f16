package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class EventLogManualTest {
    @Test
    void itsQueriesGiveWhatTheySayAndOldEventsCanBeDeleted(@TempDir Path folder) throws IOException {
        List<String> queries = Pattern.compile("(?s)```sql\n(.*?)```")
                .matcher(Files.readString(Path.of("../docs/operate/event-log.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
        Workspace workspace = new Workspace(folder);
        workspace.write("src/p.sql", """
                CREATE STREAMING TABLE t (
                  CONSTRAINT small EXPECT (n < 10),
                  CONSTRAINT positive EXPECT (n > 0) ON VIOLATION FAIL UPDATE
                ) AS SELECT n FROM STREAM read_files('${landing}', format => 'json')
                """);
        workspace.write("landing/1.json", "{\"n\":1}\n{\"n\":50}");
        workspace.succeeds();
        workspace.write("landing/2.json", "{\"n\":-7}");
        assertThat(workspace.run().code()).isEqualTo(1);

        assertThat(queries).hasSize(3);
        assertThat(workspace.rows(queries.get(0)))
                .containsExactlyInAnyOrder(
                        "[\"main.default.t\",\"small\",1,1]", "[\"main.default.t\",\"positive\",2,0]");
        assertThat(workspace.rows(queries.get(1)))
                .singleElement()
                .asString()
                .containsPattern("\"main.default.t\",\\d+,2,\\d+,\".*Project");
        assertThat(workspace.rows(queries.get(2)))
                .singleElement()
                .asString()
                .contains("ExpectationFailed", "p.sql:3", "-7");

        workspace.rows("DELETE FROM delta.`%s` WHERE timestamp < now()"
                .formatted(folder.resolve("store/pipelines/default/local/events")));
        workspace.run();
        assertThat(workspace.rows(queries.get(0))).isEmpty();
        assertThat(workspace.rows(queries.get(2))).hasSize(1);
    }
}
