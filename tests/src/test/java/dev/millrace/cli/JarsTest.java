package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class JarsTest {
    private Workspace workspace;

    @BeforeEach
    void setUp(@TempDir Path folder) throws IOException {
        workspace = new Workspace(folder);
        workspace.write("src/iceberg.py", Files.readAllBytes(Path.of("src/test/resources/iceberg.py")));
    }

    /** In JVMs of their own, since a jar stays loaded. */
    @Test
    void aConnectorStreamsOnceItsJarIsAdded() throws Exception {
        String jar = "--jar=" + Path.of("target/connectors/*.jar").toAbsolutePath();
        workspace.write("landing/1.json", "{\"n\": 1}\n{\"n\": 2}");
        assertThat(workspace.run("--set=step=read").all())
                .contains("no connector for the format iceberg", "spec.compute.jars");

        succeeds(jar, "--pipeline=writer", "--set=step=write");
        succeeds(jar, "--set=step=read");

        assertThat(workspace.rows("SELECT n FROM numbers ORDER BY n")).containsExactly("[1]", "[2]");
    }

    @Test
    void namesAJarThatIsMissingOrIsNone() throws IOException {
        workspace.write("page.jar", "<html>");

        assertThat(workspace
                        .run("--jar=" + workspace.folder().resolve("lib/*.jar"))
                        .all())
                .contains("spec.compute.jars", "There is no jar at");
        assertThat(workspace
                        .run("--jar=" + workspace.folder().resolve("page.jar"))
                        .all())
                .contains("is not a jar");
    }

    private void succeeds(String... flags) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(
                "run",
                "src",
                "--storage=store",
                "--set=landing=landing",
                "--set=spark.sql.catalog.ice=org.apache.iceberg.spark.SparkCatalog",
                "--set=spark.sql.catalog.ice.type=hadoop",
                "--set=spark.sql.extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
                "--set=spark.sql.catalog.ice.warehouse=" + workspace.folder().resolve("ice")));
        arguments.addAll(List.of(flags));
        Path output = workspace.folder().resolve("output");
        int code = workspace
                .inOwnJvm(arguments)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start()
                .waitFor();
        assertThat(code).as(Files.readString(output)).isZero();
        assertThat(Files.readString(output)).doesNotContain("has no effect", "Cannot use");
    }
}
