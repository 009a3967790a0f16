package dev.millrace.operator;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.Report;
import dev.millrace.report.ExpectationReport;
import dev.millrace.report.FlowReport;
import dev.millrace.report.FlowState;
import dev.millrace.report.Problem;
import dev.millrace.report.Technique;
import dev.millrace.report.UpdateState;
import java.util.Arrays;
import java.util.List;

/** Reports as an engine would make them. */
public final class Reports {
    private Reports() {}

    public static Report of(UpdateState state, FlowReport... flows) {
        return new Report(state, "Change", 1, null, "", null, null, List.of(flows), List.of(), List.of());
    }

    public static Report failed(Problem problem, FlowReport... flows) {
        return new Report(
                UpdateState.Failed,
                "Change",
                1,
                problem.reason(),
                problem.toString(),
                null,
                null,
                List.of(flows),
                List.of(problem),
                List.of());
    }

    public static Report with(UpdateState state, List<Problem> problems, List<Problem> warnings, FlowReport... flows) {
        return new Report(state, "Change", 1, null, "", null, null, List.of(flows), problems, warnings);
    }

    /** A flow that the Flow of the same name declares. */
    public static FlowReport flow(String name, FlowState state, long rows, ExpectationReport... rules) {
        long dropped = Arrays.stream(rules).mapToLong(ExpectationReport::failed).sum();
        return new FlowReport(
                name,
                name,
                state,
                Technique.Append,
                null,
                rows,
                dropped,
                0,
                null,
                null,
                null,
                null,
                null,
                null,
                List.of(rules),
                null,
                0,
                null,
                null,
                null,
                null,
                "Flow/" + name);
    }

    /** The flow with some fields replaced, which are written in YAML. */
    public static FlowReport edited(FlowReport flow, String fields) {
        ObjectNode tree = Json.MAPPER.valueToTree(flow);
        return Json.MAPPER.convertValue(tree.setAll((ObjectNode) Manifests.tree("{" + fields + "}")), FlowReport.class);
    }

    /** A rule that the Expectation of the same name declares. */
    public static ExpectationReport rule(String name, long passed, long failed) {
        return new ExpectationReport(name, "orders", "Drop", passed, failed, "Expectation/" + name);
    }
}
