package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class PythonProcessTest {
    private Workspace workspace;

    @BeforeEach
    void setUp(@TempDir Path folder) {
        workspace = new Workspace(folder);
    }

    @ParameterizedTest
    @CsvSource({"return spark.range(1), Completed", "os._exit(9), PythonDied", "time.sleep(3600), TimedOut"})
    void leavesNoProcessBehind(String ending, String outcome) throws IOException {
        Path ids = workspace.folder().resolve("ids");
        workspace.write("src/p.py", """
                import dlt, os, subprocess, time
                child = subprocess.Popen(["sleep", "3600"])
                with open("%s", "w") as ids:
                    print(os.getpid(), child.pid, sep="\\n", file=ids)

                @dlt.table
                def one():
                    %s
                """.formatted(ids, ending));

        assertThat(workspace.run("--set=millrace.python.timeout=5s").out()).contains(outcome);

        // One that has ended, and that nobody has waited for yet, has no command.
        await().untilAsserted(() -> assertThat(Files.readAllLines(ids))
                .hasSize(2)
                .noneMatch(id -> ProcessHandle.of(Long.parseLong(id))
                        .flatMap(process -> process.info().command())
                        .isPresent()));
    }

    @Test
    void followsALongChainThatIsDeclaredBackwards() throws IOException {
        workspace.write("src/p.py", """
                import dlt
                for n in range(300, 0, -1):
                    dlt.table(lambda n=n: dlt.read(f"t{n - 1}").selectExpr("id + 1 AS id"), name=f"t{n}")
                dlt.table(lambda: spark.range(1), name="t0")
                """);

        Workspace.Result result = workspace.start("validate").await();

        assertThat(result.code()).as(result.err()).isZero();
    }
}
