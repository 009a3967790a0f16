package dev.millrace.cli;

import dev.millrace.report.Problem;
import dev.millrace.report.Report;
import dev.millrace.report.UpdateState;
import java.util.List;
import java.util.Optional;

/** A command whose JSON output is a report, even if it ends before the engine has started. */
interface Reporting {
    boolean printsJson();

    static Report of(List<Problem> problems, List<Problem> warnings) {
        Optional<Problem> first = problems.stream().findFirst();
        return new Report(
                first.isEmpty() ? UpdateState.Completed : UpdateState.Failed,
                LocalUpdate.CAUSE,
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
