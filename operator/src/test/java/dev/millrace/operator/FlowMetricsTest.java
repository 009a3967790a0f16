package dev.millrace.operator;

import static dev.millrace.operator.Reports.edited;
import static dev.millrace.operator.Reports.flow;
import static dev.millrace.operator.Reports.rule;
import static dev.millrace.report.FlowState.Completed;
import static dev.millrace.report.FlowState.Running;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.api.Flow;
import dev.millrace.protocol.Json;
import dev.millrace.report.FlowReport;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The series of flows and rules. */
class FlowMetricsTest extends MetricsCase {
    private static final String LAST_BATCH = "flow_last_batch_timestamp_seconds orders";

    @Test
    void addsUpAFlowsRetriesOverAttemptsAndItsRowsOnce() {
        apply("");
        run(1).run(edited(flow("orders", Running, 10), "retries: 2"));
        awaitValue("flow_retries_total orders", 2);
        run(1).fail(Reason.FlowFailed);

        run(2).complete(edited(flow("orders", Completed, 15), "retries: 1"));

        awaitValue("flow_retries_total orders", 3);
        assertThat(series()).containsEntry("flow_rows_total orders written", 15.0);
    }

    @Test
    void countsRowsThatWereLeftOutOrRescuedOnceAFlowHasAny() {
        applyFlow("orders");
        apply("");
        run(1).run(flow("orders", Running, 1));
        awaitValue("flow_rows_total orders written", 1);
        assertThat(series()).doesNotContainKey("flow_rows_total orders late");

        run(1).complete(edited(
                flow("orders", Completed, 1), "tiedEvents: 2, rescuedRows: 3, lateRows: 4, filteredRows: 5"));

        awaitValue("flow_rows_total orders filtered", 5);
        assertThat(series())
                .containsEntry("flow_rows_total orders tied", 2.0)
                .containsEntry("flow_rows_total orders rescued", 3.0)
                .containsEntry("flow_rows_total orders late", 4.0);
        eventually(() -> assertThat(resource(Flow.class, "orders").require().getStatus())
                .extracting("tiedEvents", "rescuedRows", "lateRows", "filteredRows")
                .containsExactly(2L, 3L, 4L, 5L));
    }

    @Test
    void showsABacklogOnlyInTheUnitsOfTheLatestReport() {
        apply("mode: Continuous");
        run(1).run(edited(flow("orders", Running, 1), "backlog: {files: 3, bytes: 900}"));
        awaitValue("flow_backlog_files orders", 3);
        assertThat(series())
                .containsEntry("flow_backlog_bytes orders", 900.0)
                .doesNotContainKey("flow_backlog_records orders");

        run(1).run(flow("orders", Running, 1));

        awaitGone("flow_backlog_files orders");
    }

    @Test
    void remembersTheLastBatchThroughAnIdleUpdateAndARestart() {
        apply("");
        run(1).complete(
                        edited(
                                flow("orders", Completed, 1),
                                "lastBatchTime: '2030-01-01T00:00:02Z', startTime: '2030-01-01T00:00:00Z', completionTime: '2030-01-01T00:00:02.5Z'"));
        awaitValue("flow_last_duration_seconds orders", 2.5);
        request("idle", "");
        run(2).complete(edited(flow("orders", Completed, 0), "startTime: garbled, completionTime: ''"));
        awaitState("idle", UpdateState.Completed);
        awaitValue(LAST_BATCH, seconds("2030-01-01T00:00:02Z"));

        restart();

        awaitValue(LAST_BATCH, seconds("2030-01-01T00:00:02Z"));
    }

    @Test
    void dropsTheSeriesOfAFlowOrRuleThatAnUpdateNoLongerHas() {
        apply("");
        run(1).complete(
                        flow("orders", Completed, 5, rule("paid", 5, 0), rule("old", 5, 0)),
                        edited(
                                flow("legacy", Completed, 1, rule("paid", 1, 0)),
                                "lastBatchTime: '2030-01-01T00:00:00Z'"));
        awaitValue("flow_rows_total legacy written", 1);
        editSql("broken");
        run(2).fail(Reason.SyntaxError);
        awaitValue("pipeline_failed", 1);
        assertThat(series()).containsKey("flow_rows_total legacy written");

        editSql("v2");
        run(3).complete(flow("orders", Completed, 2, rule("paid", 2, 0)));

        awaitValue("expectation_rows_total paid orders passed", 7);
        assertThat(metrics()).doesNotContain("\"legacy\"", "\"old\"");
    }

    @Test
    void keepsTheFlowsThatATerminationMessageHadNoRoomFor() {
        apply("");
        run(1).run(flow("orders", Running, 1), flow("refunds", Running, 4));
        awaitValue("flow_rows_total refunds written", 4);
        ObjectNode words = Json.MAPPER.valueToTree(Reports.of(UpdateState.Completed, flow("orders", Completed, 2)));

        kubelet.exit(pod(1), 0, words.put("id", run(1).request.id()));

        awaitValue("flow_rows_total orders written", 2);
        assertThat(series()).containsEntry("flow_rows_total refunds written", 4.0);
    }

    @Test
    void foldsWhatPassesTheCapsAndCountsItOnceThroughARestart() {
        apply("mode: Continuous");
        run(1).run(many(0, 210, 1));
        awaitValue("flow_rows_total _other written", 10);
        assertThat(series())
                .containsEntry("flow_rows_total f199 written", 1.0)
                .containsEntry("flow_backlog_files _other", 20.0)
                .containsEntry("expectation_rows_total _other _other passed", 130.0);
        assertThat(series().keySet().stream().filter(name -> name.matches("flow_failed .*")))
                .hasSize(201);
        assertThat(series().keySet().stream().filter(name -> name.matches("expectation_rows_total .* passed")))
                .hasSize(501);
        eventually(() -> assertThat(update("shop-1").omittedFlows).isPositive());

        restart();
        awaitValue("flow_rows_total _other written", 0);
        run(1).run(many(0, 210, 3));
        awaitValue("flow_rows_total _other written", 20);

        run(1).run(many(20, 210, 3));
        awaitGone("flow_rows_total _other written");
        assertThat(series()).containsEntry("flow_rows_total f209 written", 0.0);
    }

    @Test
    void joinsNamesakesAndKeepsLongNamesApart() {
        String prefix = "x".repeat(300);
        apply("");
        run(1).complete(
                        flow("load", Completed, 1),
                        edited(flow("load", Completed, 2), "dataset: other"),
                        flow(prefix + "a", Completed, 1),
                        flow(prefix + "b", Completed, 1));

        awaitValue("flow_rows_total load written", 3);
        assertThat(series().keySet())
                .filteredOn(name -> name.matches("flow_failed x[-\\w]{199}"))
                .hasSize(2);
    }

    private static FlowReport[] many(int from, int to, long rows) {
        return IntStream.range(from, to)
                .mapToObj(i -> edited(
                        flow("f" + i, Running, rows, rule("a", rows, 0), rule("b", rows, 0), rule("c", rows, 0)),
                        "backlog: {files: 2}"))
                .toArray(FlowReport[]::new);
    }
}
