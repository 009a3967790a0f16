package dev.millrace.runner.driver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.protocol.Json;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.TaskResult;
import dev.millrace.report.FlowReport;
import dev.millrace.report.FlowState;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TerminationMessageTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"x", "\u0001", "😀", "\""})
    void aHugeReportIsCutToJsonWithTheOutcomeAndTheFailedFlow(String character) throws IOException {
        String text = character.repeat(100_000);
        List<FlowReport> flows = IntStream.range(0, 500)
                .mapToObj(n -> flow("f" + n, n == 499 ? FlowState.Failed : FlowState.Completed))
                .toList();
        var problem = new Problem(Reason.FlowFailed, text, "Try again.", null);
        Path file = folder.resolve("log");

        new TerminationMessage(file)
                .write("a", Reports.failed(FakeRun.report(UpdateState.Running, "", flows, List.of()), problem));

        assertThat(Files.size(file)).isLessThanOrEqualTo(TerminationMessage.MAX_BYTES);
        Report kept = Json.MAPPER.readValue(file.toFile(), Report.class);
        assertThat(kept.state()).isEqualTo(UpdateState.Failed);
        assertThat(kept.reason()).isEqualTo(Reason.FlowFailed);
        assertThat(kept.message()).startsWith(character.repeat(100));
        assertThat(kept.flows().get(0).name()).isEqualTo("f499");
    }

    @Test
    void aSmallReportIsKeptWhole() throws IOException {
        Report report = FakeRun.report(UpdateState.Completed, "", List.of(flow("f", FlowState.Completed)), List.of());
        Path file = folder.resolve("log");
        new TerminationMessage(file).write("a", report);
        assertThat(Json.MAPPER.readValue(file.toFile(), Report.class)).isEqualTo(report);
        assertThat(file)
                .content()
                .as("the kubelet may keep only the start")
                .startsWith("{\"id\":\"a\",\"state\":\"Completed\"");
    }

    @Test
    void commitsThatDoNotFitAreRefusedAndNeverCut() throws IOException {
        Path file = folder.resolve("log");
        new TerminationMessage(file).write(new TaskResult(Collections.nCopies(100, "a".repeat(40)), null));
        TaskResult result = Json.MAPPER.readValue(file.toFile(), TaskResult.class);
        assertThat(result.gitCommits()).isEmpty();
        assertThat(result.problem().reason()).isEqualTo(Reason.LimitExceeded);
    }

    private static FlowReport flow(String name, FlowState state) {
        return Json.MAPPER.convertValue(Map.of("name", name, "dataset", name, "state", state), FlowReport.class);
    }
}
