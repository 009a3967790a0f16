package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.delta.DeltaLog;
import org.eclipse.jgit.api.Git;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the case files cannot show: a second root, a repository, two runs at once, and the passing of days. */
@Tag("slow")
class StorageScenariosTest {
    private static final String COPY = "CREATE STREAMING TABLE copy AS SELECT * FROM STREAM feed;";

    @TempDir
    Path folder;

    private Workspace workspace;

    @BeforeEach
    void makeWorkspace() {
        workspace = new Workspace(folder.resolve("shop"));
    }

    @Test
    void aSecondRunOfOnePipelineIsRefused() throws IOException {
        workspace.rows("CREATE TABLE feed AS SELECT 1 AS id");
        workspace.write("src/p.sql", COPY);
        Workspace.Running first = workspace.start("run", "--continuous");
        try {
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> workspace.sql("SELECT * FROM copy").out().contains("1"));
            assertFails(
                    workspace.run("--full-refresh-all"),
                    "LeaseHeld",
                    "default/local",
                    ProcessHandle.current().pid() + "@");
        } finally {
            first.interrupt();
        }
        run();
        assertThat(workspace.rows("SELECT id FROM copy")).containsExactly("[1]");
    }

    @Test
    void readsTablesAndViewsOfAnotherRoot() throws IOException {
        var hr = new Workspace(folder.resolve("hr"));
        hr.rows("CREATE TABLE hr.staff.people AS SELECT 1 AS id");
        hr.write(
                "src/p.sql",
                "USE CATALOG hr; USE SCHEMA staff; CREATE VIEW headcount AS SELECT count(*) AS n FROM people;");
        assertThat(hr.run().code()).isZero();
        pipeline("catalogs: [{name: hr, uri: '%s', readOnly: true}]"
                .formatted(hr.folder().resolve("store")));
        workspace.write("src/p.sql", """
                CREATE STREAMING TABLE people AS SELECT * FROM STREAM hr.staff.people;
                CREATE MATERIALIZED VIEW size AS SELECT n FROM HR.staff.headcount;
                """);
        run();
        hr.rows("INSERT INTO hr.staff.people VALUES (2)");
        run();
        assertThat(workspace.rows("SELECT id, n FROM people, size ORDER BY id")).containsExactly("[1,2]", "[2,2]");

        workspace.write("src/q.sql", "CREATE MATERIALIZED VIEW hr.staff.extra AS SELECT 1 AS n;");
        assertFails(workspace.run(), "q.sql", "read-only");
        assertThat(hr.folder().resolve("store/tables/hr/staff/extra")).doesNotExist();
    }

    @Test
    void runsTheCodeOfAGitRevision() throws Exception {
        var repository = new Workspace(folder.resolve("repository"));
        String source = "sources: [{git: {url: 'file://" + repository.folder() + "', revision: %s, path: code}}]";
        try (Git git = Git.init()
                .setDirectory(repository.folder().toFile())
                .setInitialBranch("main")
                .call()) {
            repository.write("notes.sql", "not part of the pipeline");
            repository.write("code/p.sql", "CREATE MATERIALIZED VIEW answer AS SELECT 1 AS n;");
            String first = commit(git);
            repository.write("code/p.sql", "\nCREATE MATERIALIZED VIEW answer AS SELECT nope;");
            commit(git);

            pipeline(source.formatted("main"));
            assertFails(workspace.run(), "p.sql:2", "nope");
            pipeline(source.formatted("'" + first + "'"));
            run();
            assertThat(workspace.rows("SELECT n FROM answer")).containsExactly("[1]");
        }
    }

    @Test
    void dropsARemovedTableAfterSevenDays() throws IOException {
        workspace.rows("CREATE TABLE feed AS SELECT 1 AS id");
        pipeline("removedDatasets: Drop");
        workspace.write("src/p.sql", """
                CREATE STREAMING TABLE copy (CONSTRAINT odd EXPECT (id % 2 = 1) ON VIOLATION QUARANTINE ROW)
                AS SELECT * FROM STREAM feed;
                CREATE STREAMING TABLE extra AS SELECT * FROM STREAM feed;
                """);
        run();
        workspace.write("src/p.sql", COPY);
        run();
        edit(stored("pipelines/default/shop/inventory.json"), "\"removedAt\":\\d+", "\"removedAt\":1");
        assertThat(run())
                .contains(
                        "extra is no longer in the pipeline, and has been dropped",
                        "copy_quarantine any longer, and its rows are kept");

        workspace.rows("INSERT INTO feed VALUES (2)");
        run();
        assertThat(stored("tables/main/default/extra")).doesNotExist();
        assertThat(stored("tables/main/default/copy_quarantine")).exists();
        assertThat(workspace.rows("SELECT id FROM copy ORDER BY id")).containsExactly("[1]", "[2]");
    }

    @Test
    void maintenanceNeverBreaksAReaderThatIsBehind() throws IOException {
        workspace.rows("CREATE TABLE feed AS SELECT id FROM range(1)");
        workspace.write("src/p.sql", """
                CREATE STREAMING TABLE bronze TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 0 hours')
                AS SELECT /*+ REPARTITION(60) */ * FROM STREAM feed;
                CREATE STREAMING TABLE silver TBLPROPERTIES ('pipelines.autoOptimize.managed' = 'false')
                AS SELECT * FROM STREAM bronze;
                """);
        run();
        workspace.rows("INSERT INTO feed SELECT id FROM range(1, 600)");
        run("--refresh", "bronze");
        assertThat(workspace
                        .sql("DESCRIBE DETAIL bronze")
                        .json()
                        .get("numFiles")
                        .asInt())
                .isEqualTo(1);

        age("bronze");
        assertThat(run("--refresh", "bronze")).contains("was not vacuumed");
        assertThat(filesOf("bronze", "*.parquet")).hasSizeGreaterThan(60);

        age("bronze");
        assertThat(run()).doesNotContain("was not vacuumed");
        assertThat(filesOf("bronze", "*.parquet")).hasSize(1);
        assertThat(workspace.rows("SELECT count(*), count(DISTINCT id) FROM silver"))
                .containsExactly("[600,600]");
    }

    @Test
    void aTruncatedOffsetFileStopsTheFlow() throws IOException {
        workspace.rows("CREATE TABLE feed AS SELECT 1 AS id");
        workspace.write("src/p.sql", COPY);
        run();
        try (Stream<Path> all = Files.walk(stored("pipelines"))) {
            Files.writeString(
                    all.filter(file -> file.endsWith("offsets/0")).findFirst().orElseThrow(), "");
        }
        assertFails(workspace.run(), "CheckpointDamaged", "--full-refresh copy");
        assertThat(workspace.rows("SELECT id FROM copy")).containsExactly("[1]");
    }

    /** Makes the table and its files look years old, and never maintained. */
    private void age(String table) throws IOException {
        for (Path commit : filesOf(table + "/_delta_log", "0*.{json,crc}")) {
            edit(commit, "\"createdTime\":\\d+", "\"createdTime\":1");
        }
        for (Path file : filesOf(table, "*.parquet")) {
            Files.setLastModifiedTime(file, FileTime.fromMillis(1000));
        }
        Files.delete(stored("tables/main/default/" + table + "/_millrace_maintenance.json"));
        DeltaLog.clearCache();
    }

    private List<Path> filesOf(String table, String glob) throws IOException {
        var files = new ArrayList<Path>();
        try (var found = Files.newDirectoryStream(stored("tables/main/default/" + table), glob)) {
            found.forEach(files::add);
        }
        return files;
    }

    private Path stored(String path) {
        return workspace.folder().resolve("store").resolve(path);
    }

    private static void edit(Path file, String pattern, String replacement) throws IOException {
        Files.writeString(file, Files.readString(file).replaceAll(pattern, replacement));
    }

    private static String commit(Git git) throws Exception {
        git.add().addFilepattern(".").call();
        return git.commit().setMessage("Change").setSign(false).call().name();
    }

    private void pipeline(String field) throws IOException {
        workspace.write("src/pipeline.yaml", """
                apiVersion: millrace.dev/v1alpha1
                kind: Pipeline
                metadata: {name: shop}
                spec: {storage: {claimName: lake}, %s}
                """.formatted(field));
    }

    private String run(String... flags) {
        return workspace.succeeds(flags).all();
    }

    private static void assertFails(Workspace.Result result, String... texts) {
        assertThat(result.code()).as(result.err()).isNotZero();
        assertThat(result.all()).contains(texts);
    }
}
