package dev.millrace.engine.observability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.execution.Lake;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReporterTest {
    @Test
    void keepsTheNewestWarningsAndTheOneThatAsksForARefresh(@TempDir Path folder) {
        List<UpdateEvent> told = new ArrayList<>();
        Reporter reporter = new Reporter(
                new Lake(folder).request("id", Map.of(), UpdateRequest.Selection.ALL), told::add, event -> {});
        reporter.warn(new Problem(Reason.FullRefreshNeeded, "Changed.", "Refresh.", null));
        for (int file = 1; file <= 1500; file++) {
            reporter.warn(new Problem(Reason.Ignored, "File " + file, "Mend it.", null));
        }

        assertThat(told).hasSize(1501);
        assertThat(reporter.report().warnings())
                .extracting(Problem::message)
                .hasSize(1000)
                .startsWith("Changed.", "File 502")
                .endsWith("File 1500");
    }
}
