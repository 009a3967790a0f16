package dev.millrace.cli;

import static dev.millrace.cli.FakeApi.PIPELINES;
import static dev.millrace.cli.FakeApi.UPDATES;
import static dev.millrace.cli.FakeApi.list;
import static dev.millrace.cli.FakeApi.pipeline;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A fake cluster with the Pipeline sales/shop. */
abstract class ClusterCase {
    @TempDir
    Path folder;

    FakeApi api;

    @BeforeEach
    void startApi() throws IOException {
        api = new FakeApi(folder);
        api.on("GET " + PIPELINES + "/shop", pipeline("shop", "", ""));
        api.on("GET " + PIPELINES, list(pipeline("shop", "", "")));
        api.on("GET " + UPDATES, list());
    }

    @AfterEach
    void stopApi() {
        api.close();
    }

    static void assertFails(Workspace.Result result, int code, String... texts) {
        assertThat(result.err()).contains(texts).doesNotContain("Exception", "\tat ");
        assertThat(result.code()).as(result.err()).isEqualTo(code);
    }
}
