package dev.millrace.operator.notification;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.NotificationSpec.Event;
import dev.millrace.api.PipelineUpdateStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class NoticeRulesTest {
    private final NoticeRules rules = new NoticeRules(Duration.ofHours(1));
    private PipelineUpdateStatus last = new PipelineUpdateStatus();

    @Test
    void aCrashLoopIsToldOnceAnHour() {
        var told = new ArrayList<String>();
        for (int minute = 0; minute < 150; minute++) {
            for (var event : crash("shop-1", minute, "FlowFailed", "a")) {
                told.add(minute + " " + event);
            }
        }
        assertThat(told)
                .containsExactly(
                        "0 FlowFailed",
                        "0 AttemptFailed",
                        "60 FlowFailed",
                        "60 AttemptFailed",
                        "120 FlowFailed",
                        "120 AttemptFailed");
    }

    @Test
    void anotherFlowReasonOrUpdateIsToldAtOnce() {
        crash("shop-1", 0, "FlowFailed", "a");
        assertThat(crash("shop-1", 1, "FlowFailed", "b")).containsExactly(Event.FlowFailed);
        assertThat(crash("shop-1", 2, "OutOfMemory", "a")).containsExactly(Event.AttemptFailed);
        assertThat(crash("shop-2", 3, "OutOfMemory", "a")).containsExactly(Event.FlowFailed, Event.AttemptFailed);
    }

    @Test
    void whatStaysAsItWasIsNeverToldAgain() {
        String status = "state: Queued, reason: Evicted, nextAttemptTime: t, flows: [{name: a, state: Failed}]";
        assertThat(change("shop-1", 0, status)).hasSize(2);
        assertThat(change("shop-1", 600, status)).isEmpty();
    }

    private List<Event> crash(String update, int minute, String reason, String flow) {
        assertThat(change(update, minute, "state: Running")).isEmpty();
        return change(
                update,
                minute,
                "state: Queued, reason: %s, nextAttemptTime: t%d, flows: [{name: %s, state: Failed}]"
                        .formatted(reason, minute, flow));
    }

    private List<Event> change(String name, int minute, String status) {
        var update = Samples.update(name, status);
        var notices = rules.of(Samples.pipeline(), last, update, Samples.NOW.plus(Duration.ofMinutes(minute)));
        last = update.getStatus();
        return notices.stream().map(Notice::event).toList();
    }
}
