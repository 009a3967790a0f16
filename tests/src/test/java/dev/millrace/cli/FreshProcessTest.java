package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.protocol.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What the warm JVM of the other tests would hide: a start with no Spark session, the real streams, and signals. */
@Tag("slow")
class FreshProcessTest {
    @Test
    @Timeout(300)
    void aContinuousRunStartsFromNothingAndStopsCleanlyOnSigterm(@TempDir Path folder) throws Exception {
        Workspace workspace = new Workspace(folder);
        workspace.write("p.sql", "CREATE MATERIALIZED VIEW v TBLPROPERTIES (quality = 'gold') AS SELECT 1 AS n");
        Process process = workspace
                .inOwnJvm(List.of("run", "p.sql", "--continuous", "--output", "json"))
                .redirectOutput(folder.resolve("out").toFile())
                .redirectError(folder.resolve("err").toFile())
                .start();
        try {
            await().atMost(Duration.ofMinutes(4))
                    .until(() -> !process.isAlive()
                            || Files.readString(folder.resolve("err")).contains("has written 1 rows"));
            process.destroy();

            assertThat(process.waitFor())
                    .as(Files.readString(folder.resolve("err")))
                    .isZero();
            assertThat(Json.MAPPER
                            .readTree(folder.resolve("out").toFile())
                            .get("state")
                            .asText())
                    .isEqualTo("Canceled");
            assertThat(Files.readString(folder.resolve("err"))).doesNotContain("WARN", "INFO", "Exception");
        } finally {
            process.destroyForcibly();
        }
    }
}
