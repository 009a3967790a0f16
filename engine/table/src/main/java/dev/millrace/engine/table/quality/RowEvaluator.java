package dev.millrace.engine.table.quality;

import dev.millrace.api.ExpectationSpec.Action;
import dev.millrace.engine.graph.Rule;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.model.text.ShellCommands;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.Serializable;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.api.java.UDF2;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of one row, and counts it. This runs on executors. */
final class RowEvaluator implements UDF2<String, String, Integer> {
    static final int KEEP = 0;
    static final int DROP = 1;
    /** Ranks above DROP: a row that breaks rules of both kinds is not lost. */
    static final int QUARANTINE = 2;
    /** Rows are counted by verdict, and from this index on by the rule that they violate. */
    static final int FIRST_RULE = 3;

    static final char VIOLATED = '1';

    private static final long serialVersionUID = 1L;
    private static final int LONGEST_ROW = 4000;

    private record Check(String name, TableName dataset, Action action, Place place) implements Serializable {}

    private final Check[] checks;
    private final PartitionCounters counters;

    RowEvaluator(List<Rule> rules, PartitionCounters counters) {
        this.checks = rules.stream()
                .map(rule -> new Check(rule.name(), rule.dataset(), rule.action(), rule.place()))
                .toArray(Check[]::new);
        this.counters = counters;
    }

    /**
     * @param flags one character for each rule
     * @param row the row as JSON, if it violates a rule that fails the flow
     */
    @Override
    public Integer call(String flags, @Nullable String row) {
        int verdict = KEEP;
        for (int i = flags.indexOf(VIOLATED); i >= 0; i = flags.indexOf(VIOLATED, i + 1)) {
            counters.add(FIRST_RULE + i);
            verdict = Math.max(
                    verdict,
                    switch (checks[i].action()) {
                        case Warn -> KEEP;
                        case Drop -> DROP;
                        case Quarantine -> QUARANTINE;
                        case Fail -> throw failure(checks[i], row);
                    });
        }
        counters.add(verdict);
        return verdict;
    }

    static String message(String rule, TableName dataset) {
        return "A row violates the expectation %s of %s, so nothing of its batch was written.".formatted(rule, dataset);
    }

    private static ProblemException failure(Check check, @Nullable String row) {
        return new ProblemException(
                new Problem(
                        Reason.ExpectationFailed,
                        message(check.name(), check.dataset()),
                        "Correct the data or the rule. To go on for now, run one update with --quarantine %s (in a PipelineUpdate, spec.quarantine)."
                                .formatted(ShellCommands.word(check.name())),
                        check.place()),
                "The row: " + StringUtils.abbreviate(row, LONGEST_ROW),
                null);
    }
}
