package dev.millrace.runner.driver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.protocol.Report;
import dev.millrace.report.Reason;
import dev.millrace.runner.driver.internal.ObservedAllocator.Observation;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class WatchedRunTest {
    private static final String QUOTA = "pods \"p-exec-7\" is forbidden: exceeded quota: team, requested: pods=1";
    private static final Pod RUNNING = pod("{phase: Running}");
    private static final Pod UNSCHEDULED =
            pod("{phase: Pending, conditions: [{type: PodScheduled, status: 'False', message: 'Insufficient cpu.'}]}");

    private final FakeRun inner = new FakeRun(FakeRun.request("a", false, "/lake"), () -> {});
    private Observation seen = new Observation(List.of(), null);
    private Instant now = Instant.EPOCH;
    private final WatchedRun run =
            new WatchedRun(inner, List.of(), () -> ExecutorShortage.in(seen), Duration.ofMinutes(10), () -> now);

    @Test
    void aQuotaIsShownHasNoDeadlineAndClearsByItself() {
        seen = new Observation(List.of(), QUOTA);
        Report first = run.report();
        assertThat(first.message()).contains("exceeded quota: team", "Raise the quota");
        seen = new Observation(List.of(), QUOTA.replace("exec-7", "exec-8"));
        assertThat(afterAnHour()).isEqualTo(first);
        seen = new Observation(List.of(RUNNING), null);
        assertThat(run.report()).isEqualTo(inner.report());
    }

    @Test
    void anUpdateWithSomeOfItsExecutorsGoesOnWithAWarning() {
        seen = new Observation(List.of(RUNNING, UNSCHEDULED), null);
        Report report = afterAnHour();
        assertThat(report.state().isFinal()).isFalse();
        assertThat(report.message()).isEmpty();
        assertThat(report.warnings()).singleElement().asString().contains("cannot be scheduled: Insufficient cpu. ");
    }

    @Test
    void anUpdateWithNoneFailsAtTheStartTimeout() {
        seen = new Observation(
                List.of(pod("{phase: Pending, containerStatuses: [{state: {waiting: {reason: ErrImagePull}}}]}")),
                null);
        assertThat(run.report().message()).contains("cannot start: ErrImagePull");
        assertThat(afterAnHour().reason()).isEqualTo(Reason.ExecutorsUnavailable);
    }

    @Test
    void aPodThatIsStartingIsNoShortage() {
        seen = new Observation(
                List.of(pod("{phase: Pending, containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]}")),
                null);
        assertThat(afterAnHour()).isEqualTo(inner.report());
    }

    private Report afterAnHour() {
        run.report();
        now = now.plus(Duration.ofHours(1));
        run.report();
        return run.report();
    }

    private static Pod pod(String status) {
        return Serialization.unmarshal("metadata: {name: p}\nstatus: " + status, Pod.class);
    }
}
