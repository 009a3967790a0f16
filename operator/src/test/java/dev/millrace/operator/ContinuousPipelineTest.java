package dev.millrace.operator;

import static dev.millrace.api.Condition.READY;
import static dev.millrace.api.Condition.RECONCILING;
import static dev.millrace.api.Condition.STALLED;
import static dev.millrace.operator.Reports.flow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.millrace.api.Condition;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.StopCause;
import dev.millrace.operator.pod.PodRole;
import dev.millrace.report.FlowState;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ContinuousPipelineTest extends OperatorCase {
    private FakeDriver.Run stream;

    @BeforeEach
    void startStream() {
        apply("mode: Continuous");
        stream = run(1);
        stream.run(flow("orders", FlowState.Running, 1));
        awaitCondition(READY, "Running");
    }

    @Test
    void validatesAnEditOnTheSameDriverBeforeItStops() {
        editSql("v2");
        assertThat(run(2).request.validateOnly()).isTrue();
        assertThat(kubelet.created).hasSize(1);
        assertThat(stream.askedToStop).isFalse();

        kubelet.startsPods = false;
        run(2).complete();
        assertThat(awaitState("shop-1", UpdateState.Canceled).stopCause).isEqualTo(StopCause.Superseded);
        editSql("broken-while-the-next-driver-starts");
        kubelet.setStatus(pod(2), FakeKubelet.READY);
        assertThat(run(3).sql()).isEqualTo("v2");
    }

    @Test
    void keepsStreamingThroughABrokenEditEvenWhenItsDriverDies() {
        editSql("broken");
        run(2).fail(Reason.SyntaxError);
        assertThat(awaitCondition(STALLED, "SyntaxError")).contains("shop-1 goes on");
        request("refresh", "refresh: [orders]");
        eventually(() -> assertThat(update("refresh").message).contains("passed validation"));
        assertThat(stream.askedToStop).isFalse();
        resource(PipelineUpdate.class, "refresh").delete();

        client.resource(pod(1)).delete();
        assertThat(run(3).sql()).isEqualTo("v1");
        run(3).run();

        editSql("v1");
        awaitCondition(READY, "Running");
        steadily(() -> assertThat(driver.runs).hasSize(3));
    }

    @Test
    void triesANewImageInAPodOfItsOwn() {
        kubelet.startsPods = false;
        edit("compute", "{image: 'no-such:tag', executors: {min: 2}}");
        assertThat(PodRole.VALIDATOR.isOf(pod(2))).isTrue();
        kubelet.setStatus(pod(2), FaultsTest.NO_IMAGE);
        awaitCondition(RECONCILING, "ImageUnavailable");
        assertThat(stream.askedToStop).isFalse();

        kubelet.startsPods = true;
        edit("compute", "{image: 'runner:2'}");
        run(2).complete();
        run(3).run();
        awaitCondition(READY, "Running");
        eventually(() -> assertThat(pods())
                .extracting(pod -> pod.getSpec().getContainers().get(0).getImage())
                .containsExactly("runner:2"));
    }

    @Test
    void holdsBackAChangeThatNeedsAFullRefreshUntilOneIsAskedFor() {
        editSql("retyped");
        run(2).say(Reports.with(
                UpdateState.Completed,
                List.of(),
                List.of(new Problem(Reason.FullRefreshNeeded, "orders changed.", "Refresh it.", null))));
        awaitCondition(STALLED, "FullRefreshNeeded");
        assertThat(stream.askedToStop).isFalse();

        request("mend", "fullRefresh: [orders]");
        assertThat(run(3).sql()).isEqualTo("retyped");
        run(3).complete();
        run(4).run();
        awaitCondition(READY, "Running");
    }

    @Test
    void resumesAfterARefreshAndAfterASuspension() {
        request("refresh", "fullRefresh: [orders]");
        run(2).complete();
        assertThat(update("shop-1").stopCause).isEqualTo(StopCause.Interrupted);
        assertThat(run(3).request.cause()).isEqualTo("Resume");
        run(3).run();
        awaitCondition(READY, "Running");

        edit("suspend", "true");
        awaitCondition(READY, "Suspended");
        eventually(() -> assertThat(pods()).isEmpty());
        edit("suspend", "false");
        assertThat(run(4).request.cause()).isEqualTo("Resume");
    }

    @Test
    void staysDownOnceCanceledUntilTheNextChange() {
        edit(PipelineUpdate.class, "shop-1", "cancel", "true");
        awaitCondition(STALLED, "Canceled");
        steadily(() -> assertThat(updates()).hasSize(1));
        editSql("v2");
        assertThat(run(2).request.validateOnly()).isFalse();
    }

    @Test
    void writesCountsAtABoundedRate() throws InterruptedException {
        api.calls.clear();
        long start = System.currentTimeMillis();
        for (int rows = 2; rows <= 150; rows++) {
            stream.run(flow("orders", rows % 2 == 0 ? FlowState.Idle : FlowState.Running, rows));
            Thread.sleep(10);
        }
        eventually(() -> assertThat(update("shop-1").outputRows).isEqualTo(150));
        long allowed = (System.currentTimeMillis() - start) / TIMING.progress().toMillis() + 2;
        assertThat(api.calls.stream().filter(ApiServer.Call::writes).count()).isLessThanOrEqualTo(allowed);
    }

    @Test
    void namesAFlowThatHasFailedForGood() {
        var problem = new Problem(Reason.ExpectationFailed, "Flow orders broke the rule paid.", "Mend the row.", null);
        stream.say(Reports.with(
                UpdateState.Running,
                List.of(problem),
                List.of(),
                flow("orders", FlowState.Failed, 1),
                flow("other", FlowState.Running, 1)));
        assertThat(awaitCondition(STALLED, "ExpectationFailed")).contains("Flow orders");
        assertThat(update("shop-1").state).isEqualTo(UpdateState.Running);
    }

    @Test
    void restartsADriverThatExitsUnasked() {
        kubelet.exit(pod(1), 0, Map.of("id", "a-validation-that-ran-beside", "state", "Completed"));
        assertThat(run(2).request.attempt()).isEqualTo(2);
        assertThat(events("Pipeline"))
                .anyMatch(event -> event.startsWith("DriverLost") && event.contains("exited with code 0"));
    }

    @Test
    void restartsWithoutLimitAndBacksOffOnlyInACrashLoop() {
        for (int attempt = 1; attempt <= 8; attempt++) {
            run(attempt).fail(Reason.FlowFailed);
        }
        run(9).run();
        awaitCondition(READY, "Running");
        steadily(() -> assertThat(update("shop-1").failures).isEqualTo(8));

        client.resource(pod(9)).delete();
        run(10);
        assertThat(update("shop-1").failures).isEqualTo(1);
    }

    @Test
    void isNotReadyInACrashLoopUntilAnAttemptHasLasted() {
        stream.fail(Reason.FlowFailed);
        run(2).fail(Reason.FlowFailed);

        assertThat(readinessAfter(() -> run(3).run(flow("orders", FlowState.Running, 1))))
                .startsWith("Update shop-1: Attempt 3 runs after a failure");
    }

    @Test
    void isNotReadyWhileItsDriverRetriesAFlow() {
        var retried = Reports.edited(flow("orders", FlowState.Running, 1), "retries: 1, message: The disk is full.");

        assertThat(readinessAfter(() -> stream.run(retried))).contains("orders was retried after: The disk is full.");
    }

    /** The message that the Pipeline has just before it is Ready again, which a watch sees however briefly it lasts. */
    private String readinessAfter(Runnable step) {
        var seen = new CopyOnWriteArrayList<Condition>();
        var informer = resource(Pipeline.class, "shop").inform(new ResourceEventHandler<>() {
            @Override
            public void onAdd(Pipeline pipeline) {}

            @Override
            public void onUpdate(Pipeline before, Pipeline pipeline) {
                seen.add(pipeline.getStatus().condition(READY).orElseThrow());
            }

            @Override
            public void onDelete(Pipeline pipeline, boolean finalStateUnknown) {}
        });
        try (informer) {
            step.run();
            eventually(() -> assertThat(seen)
                    .extracting(Condition::reason, Condition::holds)
                    .endsWith(tuple("Recovering", false), tuple("Running", true)));
        }
        return seen.get(seen.size() - 2).message();
    }
}
