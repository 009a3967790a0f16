package dev.millrace.cli.terminal;

import dev.millrace.protocol.Report;
import dev.millrace.report.Problem;
import dev.millrace.report.UpdateState;
import java.util.List;
import java.util.Optional;

/** A command whose JSON output is a report, even if it ends before the engine has started. */
public interface ReportingCommand {
    String CAUSE = "Manual";

    boolean printsJson();

    static Report of(List<Problem> problems, List<Problem> warnings) {
        Optional<Problem> first = problems.stream().findFirst();
        return new Report(
                first.isEmpty() ? UpdateState.Completed : UpdateState.Failed,
                CAUSE,
                1,
                first.map(Problem::reason).orElse(null),
                first.map(Problem::toString).orElse(""),
                null,
                null,
                List.of(),
                problems,
                warnings);
    }
}
