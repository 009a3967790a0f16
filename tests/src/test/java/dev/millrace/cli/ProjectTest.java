package dev.millrace.cli;

import static dev.millrace.cli.Typed.millrace;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.protocol.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A new user's first commands, on this machine. */
class ProjectTest {
    @TempDir
    Path folder;

    @Test
    void aNewProjectRunsAndABadRowIsFoundWithItsLine() throws IOException {
        Path project = folder.resolve("My Shop");
        String storage = "--storage=" + folder.resolve("lake");
        String landing = "--set=landing=" + project.resolve("landing");
        assertThat(millrace("init", project, "-o", "json")
                        .json()
                        .get("pipeline")
                        .asText())
                .isEqualTo("my-shop");

        assertThat(millrace("graph", project, storage, landing, "--columns").out())
                .containsPattern("revenue_by_country +revenue +decimal\\S+ +main.default.orders.amount");
        assertThat(millrace("run", project, storage, landing).out()).containsPattern("has_id .* 3 +1\n");

        Files.writeString(project.resolve("landing/2.json"), "{\"id\": 9, \"country\": \"NO\", \"amount\": -1.5}");
        assertThat(millrace("run", project, storage, landing).err())
                .containsPattern("> 4 \\| +CONSTRAINT positive_amount")
                .containsPattern("The row: .*-1.5");
        assertThat(millrace("events", storage, "--level", "error").out())
                .contains("positive_amount", "pipeline.sql:4", "-1.5")
                .doesNotContain("INFO");
        List<String> starts = millrace("events", "my-shop", storage, "--type", "create_update", "-o", "json")
                .out()
                .lines()
                .toList();
        assertThat(starts).hasSize(2);
        String second =
                Json.MAPPER.readTree(starts.get(1)).at("/origin/update_id").asText();
        assertThat(millrace("events", storage, "--update", second, "--tail", 1).out())
                .contains("Failed")
                .doesNotContain("Running");
    }

    @Test
    void initWritesNothingWhereOneOfItsFilesExists() throws IOException {
        Path mine = Files.writeString(folder.resolve("kustomization.yaml"), "mine");

        ClusterCase.assertFails(millrace("init", folder), 2, "kustomization.yaml");
        assertThat(folder.toFile().list()).hasSize(1);
        assertThat(mine).hasContent("mine");
    }

    @Test
    void aSyntaxErrorShowsItsLine() throws IOException {
        Path file = Files.writeString(folder.resolve("p.sql"), "-- first\nCREATE VEIW v AS SELECT 1");

        ClusterCase.assertFails(millrace("validate", file, "--syntax-only"), 2, "> 2 | CREATE VEIW v");
    }

    @Test
    void bashCompletesCommandsFlagsAndTheirValues() throws Exception {
        Path script = Files.writeString(
                folder.resolve("completion"), millrace("completion", "bash").out());
        Process bash = new ProcessBuilder("bash", "-c", """
                        source "$0"
                        for COMP_LINE in 'millrace sto' 'millrace start --full-refresh-' 'millrace graph -o m' 'millrace e'; do
                          read -ra COMP_WORDS <<<"$COMP_LINE"
                          COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                          _complete_millrace
                          echo "${COMPREPLY[@]}"
                        done""", script.toString()).start();

        assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8).lines())
                .containsExactly("stop", "--full-refresh-all", "mermaid", "events");
    }
}
