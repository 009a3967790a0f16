package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ObjectArrays;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each archive under released/ has the sources, the landing files and the storage of a pipeline that a release has run. They are
 * never edited. {@code -Dreleased.write=VERSION} adds one.
 */
class ReleasedStorageTest {
    private static final Path RELEASED = Path.of("src/test/resources/released");
    private static final FileTime LANDED = FileTime.from(Instant.parse("2026-01-01T00:00:00Z"));

    @TempDir
    Path folder;

    static List<Path> releases() throws IOException {
        try (Stream<Path> files = Files.list(RELEASED)) {
            return files.filter(file -> file.toString().endsWith(".tar.gz"))
                    .sorted()
                    .toList();
        }
    }

    @BeforeAll
    static void addRelease() throws IOException, InterruptedException {
        String version = System.getProperty("released.write");
        if (version != null) {
            // The event log keeps the folder's name.
            Path scratch = Files.createDirectory(Path.of("/tmp/millrace-release"));
            Workspace workspace = new Workspace(scratch);
            workspace.write("src/pipeline.yaml", Files.readString(RELEASED.resolve("pipeline.yaml")));
            workspace.write("landing/1.json", """
                    {"id": 1, "plan": "free", "seq": 10}
                    {"id": 1, "plan": "max", "seq": 30}
                    {"id": 2, "plan": "free", "seq": 10}
                    {"id": -1, "plan": "free", "seq": 10}
                    """);
            Files.setLastModifiedTime(scratch.resolve("landing/1.json"), LANDED);
            update(workspace);
            FileUtils.deleteDirectory(
                    scratch.resolve("store/pipelines/default/shop/lease").toFile());
            tar(
                    "--owner=0",
                    "--group=0",
                    "--numeric-owner",
                    "-czf",
                    RELEASED.resolve(version + ".tar.gz").toString(),
                    "-C",
                    scratch.toString(),
                    "src",
                    "landing",
                    "store");
            FileUtils.deleteDirectory(scratch.toFile());
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void resumesWhatAReleaseStored(Path archive) throws IOException, InterruptedException {
        tar("-xzf", archive.toString(), "-C", folder.toString());
        Workspace workspace = new Workspace(folder);
        workspace.write("landing/2.json", """
                {"id": 1, "plan": "pro", "seq": 20}
                {"id": 3, "plan": "free", "seq": 10}
                """);

        JsonNode flows = update(workspace).json().get("flows");

        assertThat(flows.findValuesAsText("technique"))
                .as("raw, plans, total and per_plan")
                .containsExactly("Append", "Merge", "Recompute", "Incremental");
        assertThat(workspace.rows("SELECT id, plan, __START_AT, __END_AT FROM plans ORDER BY id, __START_AT"))
                .containsExactly(
                        "[1,\"free\",10,20]",
                        "[1,\"pro\",20,30]",
                        "[1,\"max\",30,null]",
                        "[2,\"free\",10,null]",
                        "[3,\"free\",10,null]");
        assertThat(workspace.rows("SELECT * FROM per_plan ORDER BY plan"))
                .containsExactly("[\"free\",3]", "[\"max\",1]", "[\"pro\",1]");
        assertThat(workspace.rows("SELECT (SELECT n FROM total), (SELECT count(*) FROM raw_quarantine),"
                        + " (SELECT count(DISTINCT origin.update_id) FROM event_log('shop'))"))
                .containsExactly("[5,1,2]");
    }

    /** A stream knows its files by their address, which a mount keeps the same wherever the archive is unpacked. */
    private static Workspace.Result update(Workspace workspace) {
        return workspace.succeeds(
                "--set=spark.hadoop.fs.viewfs.impl.disable.cache=true",
                "--set=spark.hadoop.fs.viewfs.mounttable.shop.link./landing="
                        + workspace.folder().resolve("landing").toUri());
    }

    private static void tar(String... arguments) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder(ObjectArrays.concat("tar", arguments))
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start()
                        .waitFor())
                .isZero();
    }
}
