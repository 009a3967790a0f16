package dev.millrace.operator;

import static dev.millrace.api.Condition.READY;
import static dev.millrace.api.Condition.STALLED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.pod.PodStates;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import org.junit.jupiter.api.Test;

class DevelopmentTest extends OperatorCase {
    @Test
    void reusesItsDriverAndRetriesNothing() {
        apply("development: true");
        run(1).fail(Reason.StorageUnavailable);
        awaitCondition(STALLED, "StorageUnavailable");

        restart();
        editSql("v2");
        assertThat(run(2).sql()).isEqualTo("v2");
        run(2).complete();

        awaitCondition(READY, "UpToDate");
        assertThat(kubelet.created).hasSize(1);
        steadily(() -> assertThat(pods()).hasSize(1));
        edit("compute", "{idleTimeout: 1s}");
        eventually(() -> assertThat(pods()).noneMatch(PodStates::isRunning));
        assertThat(updates()).hasSize(2);
    }

    @Test
    void replacesItsDriverWhenWhatIsFixedAtStartChanges() {
        apply("development: true");
        run(1).complete();
        awaitCondition(READY, "UpToDate");

        edit("configuration", "{day: monday, spark.sql.ansi.enabled: 'false'}");
        run(2).complete();
        assertThat(kubelet.created).hasSize(1);

        awaitState("shop-2", UpdateState.Completed);
        edit("compute", "{driver: {memory: 4Gi}}");
        run(3).complete();
        assertThat(update("shop-3").driverPod).isEqualTo(Names.of(pod(2)));

        request("own-settings", "configuration: {spark.task.cpus: '2'}");
        run(4);
        assertThat(update("own-settings").driverPod).isEqualTo(Names.of(pod(3)));
    }

    @Test
    void swapsAStreamOnTheSameDriver() {
        apply("development: true, mode: Continuous");
        run(1).run();
        awaitCondition(READY, "Running");

        editSql("v2");
        run(2).complete();
        assertThat(run(3).sql()).isEqualTo("v2");
        run(3).run();
        awaitCondition(READY, "Running");
        assertThat(kubelet.created).hasSize(1);

        run(3).fail(Reason.FlowFailed);
        awaitCondition(STALLED, "FlowFailed");
        steadily(() -> assertThat(driver.runs).hasSize(3));
    }

    @Test
    void replacesADriverWhoseUpdateWasDeleted() {
        apply("development: true, mode: Continuous");
        run(1).run();
        awaitCondition(READY, "Running");

        resource(PipelineUpdate.class, "shop-1").delete();

        run(2);
        assertThat(pods()).extracting(Names::of).containsExactly(Names.of(pod(2)));
    }
}
