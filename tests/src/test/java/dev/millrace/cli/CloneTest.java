package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class CloneTest {
    private static final String PLANS = "SELECT * FROM %splans ORDER BY id, __START_AT";

    private Workspace original;
    private Workspace laptop;

    @BeforeEach
    void setUp(@TempDir Path folder) throws IOException {
        original = new Workspace(folder.resolve("original"));
        laptop = new Workspace(folder.resolve("copy"));
        original.write("src/p.sql", """
                CREATE STREAMING TABLE raw AS SELECT * FROM STREAM read_files('${landing}', format => 'json', schema => 'id INT, plan STRING, seq INT');
                CREATE STREAMING TABLE plans;
                CREATE FLOW apply AS AUTO CDC INTO plans FROM STREAM raw KEYS (id) SEQUENCE BY seq STORED AS SCD TYPE 2;
                CREATE MATERIALIZED VIEW versions AS SELECT id, count(*) AS n FROM plans GROUP BY id;
                """);
        original.write("landing/1.json", """
                {"id": 1, "plan": "free", "seq": 10}
                {"id": 1, "plan": "max", "seq": 30}
                """);
        original.succeeds();
    }

    @Test
    void aCloneInAnotherStorageAndCatalogTakesTheNextBatchAndEqualsTheOriginal() throws IOException {
        Map<String, Long> before = original.files("store/tables");
        Workspace.Result cloned = cloneWith(
                "--to-storage", laptop.folder().resolve("store").toString(), "--to-catalog=unity", "--name=shop/copy");
        assertThat(cloned.code()).as(cloned.err()).isZero();
        laptop.write("src/pipeline.yaml", cloned.out());
        original.write("landing/2.json", "{\"id\": 1, \"plan\": \"pro\", \"seq\": 20}");

        Workspace.Result next = Workspace.launch(
                        "run",
                        laptop.folder().resolve("src").toString(),
                        "--storage",
                        laptop.folder().resolve("store").toString(),
                        "--output=json")
                .await();
        assertThat(next.code()).as(next.err()).isZero();
        assertThat(original.files("store/tables")).isEqualTo(before);
        original.succeeds();

        assertThat(next.json().at("/flows/0/outputRows").asInt())
                .as("only the new file is read")
                .isEqualTo(1);
        assertThat(laptop.rows(PLANS.formatted("unity.default.")))
                .hasSize(3)
                .isEqualTo(original.rows(PLANS.formatted("")));
        assertThat(laptop.rows("SELECT * FROM unity.default.versions")).containsExactly("[1,3]");
    }

    @Test
    void aCloneThatWouldCleanTheOriginalsFilesAwayIsSuspended() throws IOException {
        original.write(
                "src/q.sql",
                "CREATE STREAMING TABLE other AS SELECT * FROM STREAM read_files('${landing}', cleanSource => 'DELETE');");

        assertThat(cloneWith("--name=copy", "--to-catalog=other").out()).contains("suspend: true");
    }

    @Test
    void aRunWithTheOwnersNameAndAnotherStorageLeavesASharedCatalogAlone() throws IOException {
        String manifest = """
                apiVersion: millrace.dev/v1alpha1
                kind: Pipeline
                metadata: {name: shop}
                spec:
                  storage: {claimName: lake}
                  catalog: gold
                  catalogs: [{name: gold, uri: "%s"}]
                  sources: [{sql: "CREATE MATERIALIZED VIEW total AS SELECT ${n} AS n"}]
                """.formatted(original.folder().resolve("gold").toUri());
        Workspace owner = new Workspace(original.folder().resolve("owner"));
        owner.write("src/pipeline.yaml", manifest);
        laptop.write("src/pipeline.yaml", manifest);
        owner.succeeds("--set=n=1");
        owner.succeeds("--set=n=2");
        Map<String, Long> before = original.files("gold");

        assertThat(laptop.run("--set=n=3").err()).contains("TableOwnedElsewhere", "another storage");
        assertThat(original.files("gold")).isEqualTo(before);
    }

    @Test
    void anInterruptedCloneDoesNotRunUntilItIsRepeated() throws IOException {
        assertThat(cloneWith().err()).contains("--name or --to-storage");
        assertThat(cloneWith("--name=twin").err()).contains("--to-catalog or --to-storage");
        Workspace.Running running = start("--name=twin", "--to-catalog=twin");
        assertThat(running.interrupt().err()).contains("Run the same command again");
        assertThat(original.run("--pipeline=twin").all()).contains("a clone that was not finished");

        Workspace.Result cloned = cloneWith("--name=twin", "--to-catalog=twin");

        assertThat(cloned.code()).as(cloned.err()).isZero();
        assertThat(original.rows(PLANS.formatted("twin.default.")))
                .hasSize(2)
                .isEqualTo(original.rows(PLANS.formatted("")));
        assertThat(cloneWith("--name=twin", "--to-catalog=twin").err()).contains("already has a pipeline default/twin");
    }

    private Workspace.Result cloneWith(String... flags) {
        return start(flags).await();
    }

    private Workspace.Running start(String... flags) {
        List<String> arguments = new ArrayList<>(List.of(
                "clone",
                original.folder().resolve("src").toString(),
                "--storage=" + original.folder().resolve("store"),
                "--set=landing=" + original.folder().resolve("landing")));
        arguments.addAll(List.of(flags));
        return Workspace.launch(arguments.toArray(String[]::new));
    }
}
