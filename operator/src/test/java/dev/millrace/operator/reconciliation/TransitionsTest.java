package dev.millrace.operator.reconciliation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.api.StopCause;
import dev.millrace.operator.settings.Timing;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransitionsTest {
    private static final Timing TIMING = Timing.standard(Duration.ofSeconds(5), Duration.ofMinutes(5));

    @Test
    void doublesTheDelayInACrashLoopUpToACap() {
        var stream = stream();
        assertThat(IntStream.range(0, 100).mapToObj(crash -> delayAfter(stream, 10)))
                .startsWith(5L, 10L, 20L, 40L, 80L, 160L, 300L)
                .endsWith(300L);
    }

    @Test
    void startsTheDelayOverAfterEachHealthySpell() {
        var stream = stream();
        stream.failures = 6;
        assertThat(IntStream.range(0, 20).mapToObj(kill -> delayAfter(stream, 60)))
                .containsOnly(5L);
    }

    @ParameterizedTest
    @CsvSource({"0, 300, 60", "1, 300, 420", "1, 600, 60"})
    void aStreamMustOutlastARetryThatSoonFailedToBeReady(int earlierFailures, long ranSeconds, long recoverySeconds) {
        var stream = stream();
        stream.failures = earlierFailures;
        stream.reason = Reason.OutOfMemory;
        Transitions.enter(stream, UpdateState.Running, Instant.EPOCH);
        Instant crash = Instant.EPOCH.plusSeconds(ranSeconds);

        Transitions.failed(stream, Integer.MAX_VALUE, TIMING, crash);
        CrashLoop.begin(stream, TIMING, crash);

        assertThat(Instant.parse(stream.recoveryTime)).isEqualTo(crash.plusSeconds(recoverySeconds));
    }

    @ParameterizedTest
    @CsvSource({
        "DriverLost, 4, , Queued",
        "DriverLost, 5, , Failed",
        "SyntaxError, 0, , Failed",
        "ExpectationFailed, 0, , Failed",
        "DriverLost, 0, Suspended, Canceled",
        "DriverLost, 0, TimedOut, Failed"
    })
    void retriesOnlyWhatMayPass(Reason reason, int earlierFailures, StopCause stopping, UpdateState expected) {
        var status = new PipelineUpdateStatus();
        Transitions.enter(status, UpdateState.Running, Instant.EPOCH);
        status.reason = reason;
        status.failures = earlierFailures;
        status.stopCause = stopping;

        Transitions.failed(status, 5, TIMING, Instant.EPOCH.plus(Duration.ofHours(1)));

        assertThat(status.state).isEqualTo(expected);
    }

    private static PipelineUpdateStatus stream() {
        var status = new PipelineUpdateStatus();
        status.continuous = true;
        return status;
    }

    private static long delayAfter(PipelineUpdateStatus stream, int secondsRunning) {
        var end = Instant.EPOCH.plusSeconds(secondsRunning);
        Transitions.enter(stream, UpdateState.Running, Instant.EPOCH);
        stream.reason = Reason.DriverLost;
        Transitions.failed(stream, Integer.MAX_VALUE, TIMING, end);
        return Duration.between(end, Instant.parse(stream.nextAttemptTime)).toSeconds();
    }
}
