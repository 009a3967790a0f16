package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandTest {
    private static final String PIPELINE =
            "apiVersion: millrace.dev/v1alpha1\nkind: Pipeline\nmetadata: {name: shop}\nspec:\n  sources: [{sql: 'CREATE VIEW v AS SELECT 1'}]\n";
    private static final String FLOW =
            "apiVersion: millrace.dev/v1alpha1\nkind: Flow\nmetadata: {name: f}\nspec: {pipelineRef: {name: shop}, target: {name: t}, query: SELECT 1}\n";

    private Workspace workspace;

    @BeforeEach
    void setUp(@TempDir Path folder) {
        workspace = new Workspace(folder);
    }

    static Stream<org.junit.jupiter.params.provider.Arguments> manifestMistakes() {
        return Stream.of(
                        List.of(PIPELINE + "  develpment: true\n", "p.yaml:1", "Did you mean development?"),
                        List.of(PIPELINE.replace("millrace.dev/v1alpha1", "v1"), "p.yaml:1", "millrace.dev/v1alpha1"),
                        List.of(PIPELINE.replace("name: shop", "name: "), "p.yaml:1", "no metadata.name"),
                        List.of(PIPELINE + "  mode: Streaming\n", "spec.mode", "[Triggered, Continuous]"),
                        List.of(PIPELINE + "\tmode: Triggered\n", "p.yaml:", "not valid YAML"),
                        List.of(PIPELINE + "  sources: []\n", "p.yaml:6", "Duplicate field 'sources'"),
                        List.of(PIPELINE + "  requires: {flows: [f]}\n", "Flow/f", "missing"),
                        List.of(PIPELINE + "---\n" + PIPELINE.replace("shop", "other"), "shop", "--pipeline"),
                        List.of(PIPELINE + "---\n" + FLOW.replace("Flow", "Flw"), "p.yaml:7", "Did you mean Flow?"),
                        List.of(
                                PIPELINE + "---\n" + FLOW.replace("name: shop", "name: shpo"),
                                "shpo",
                                "spec.pipelineRef.name"),
                        List.of(PIPELINE + "---\n" + FLOW.replace("{name: t}", "{}"), "Flow/f", "spec.target.name"),
                        List.of(PIPELINE + "---\n" + FLOW + "---\n" + FLOW, "p.yaml:12", "twice"),
                        List.of(
                                PIPELINE + "---\n" + FLOW.replace("SELECT 1", "SELECT ("),
                                "Flow/f spec.query:1",
                                "SyntaxError"))
                .map(row -> org.junit.jupiter.params.provider.Arguments.of(row.toArray()));
    }

    @ParameterizedTest
    @MethodSource
    void manifestMistakes(String yaml, String place, String cause) throws IOException {
        workspace.write("src/p.yaml", yaml);

        Workspace.Result result = checkSyntax();

        assertThat(result.err()).contains(place, cause).doesNotContain("Exception");
        assertThat(result.code()).isEqualTo(2);
        assertThat(result.json().get("state").asText()).isEqualTo("Failed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void filesSavedOnWindowsReadLikeAnyOther(String lineEnd) throws IOException {
        workspace.write("src/P.YML", ("\uFEFF---\n" + PIPELINE + "\n---\n# the end\n").replace("\n", lineEnd));
        workspace.write(
                "src/sub folder/T.SQL",
                "\uFEFF-- café\nCREATE VIEW t\u00A0AS SELECT 1;\n\nCREATE VIEW u AS SELECT (".replace("\n", lineEnd));
        workspace.write("src/.backup/T.sql", "nonsense");

        assertThat(checkSyntax().json().get("problems").findValuesAsText("line"))
                .containsExactly("4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "windows-1252"})
    void anotherEncodingIsNamed(String encoding) throws IOException {
        workspace.write("src/t.sql", "CREATE VIEW t AS SELECT 'café'".getBytes(Charset.forName(encoding)));

        assertThat(checkSyntax().err()).contains("t.sql", "UTF-8");
    }

    @Test
    void badUsageIsExitCodeTwo() throws IOException {
        assertThat(workspace.run().err()).contains("There is no file or folder");
        workspace.write("src/t.sql", "CREATE VIEW t AS SELECT 1");

        Workspace.Result typo = workspace.run("--ful-refresh-all");
        Workspace.Result unknown = workspace.run("--refresh", "u");

        assertThat(List.of(typo.code(), unknown.code())).containsOnly(2);
        assertThat(typo.err()).contains("--full-refresh-all");
        assertThat(unknown.err()).contains("no dataset main.default.u");
    }

    @Test
    void sqlPrintsOneObjectARowWithNullsAndDistinctNames() {
        assertThat(workspace
                        .sql("SELECT 1 AS a, NULL AS b, 2 AS A, 'é' AS `x.y`")
                        .out())
                .isEqualToIgnoringNewLines("{\"a\":1,\"b\":null,\"A_2\":2,\"x.y\":\"é\"}");
    }

    private Workspace.Result checkSyntax() {
        return workspace.start("validate", "--syntax-only").await();
    }
}
