package dev.millrace.operator.pod;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.operator.Reports;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.TaskResult;
import dev.millrace.report.FlowState;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TerminationMessagesTest {
    private static final Problem PROBLEM =
            new Problem(Reason.AccessDenied, "A \"quoted\" \\ text \u0001.", "Mend it.", null);

    @Test
    void aReportKeepsItsOutcomeAndNoWrongCountWhereverItIsCut() {
        Report whole = Reports.failed(PROBLEM, Reports.flow("orders", FlowState.Failed, 12345));
        String json = Json.MAPPER.valueToTree(whole).toString();

        for (int length = json.indexOf("A \\"); length < json.length(); length++) {
            Report kept = read(json.substring(0, length), Report.class).orElseThrow();
            assertThat(kept).extracting("state", "reason").containsExactly(UpdateState.Failed, Reason.AccessDenied);
            assertThat(whole.message()).startsWith(kept.message().replace("…", ""));
            assertThat(kept.flows()).isIn(List.of(), whole.flows());
        }
        assertThat(read(json, Report.class)).contains(whole);
    }

    @Test
    void aTaskThatFailedStaysFailed() {
        String json =
                Json.MAPPER.valueToTree(new TaskResult(List.of(), PROBLEM)).toString();

        for (int length = json.indexOf("message"); length < json.length(); length++) {
            Problem kept = read(json.substring(0, length), TaskResult.class)
                    .orElseThrow()
                    .problem();
            assertThat(kept.reason()).isEqualTo(Reason.AccessDenied);
            assertThat(kept).hasNoNullFieldsOrPropertiesExcept("place");
        }
    }

    @Test
    void someOfTheCommitsAreNoResult() {
        assertThat(TerminationMessages.read("{\"gitCommits\":[\"abc\",\"de")).isEmpty();
        assertThat(TerminationMessages.read("Killed")).isEmpty();
        assertThat(TerminationMessages.read("")).isEmpty();
    }

    private static <T> Optional<T> read(String message, Class<T> type) {
        return TerminationMessages.read(message).flatMap(json -> PodStates.read(json, type));
    }
}
