package dev.millrace.operator.notification;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OutboxTest {
    private interface Attempt {
        void run() throws DeliveryException, InterruptedException;
    }

    @AutoClose
    private final Outbox outbox = new Outbox(List.of(Duration.ofMillis(1), Duration.ofMillis(1)));

    private final List<String> tries = new CopyOnWriteArrayList<>();
    private final List<String> givenUp = new CopyOnWriteArrayList<>();

    @Test
    void triesInOrderAndOnlyAFewTimes() {
        add("r", "passing", () -> {
            throw DeliveryException.retryable("Down.");
        });
        add("r", "lasting", () -> {
            throw DeliveryException.permanent("Gone.");
        });
        add("r", "odd", () -> {
            throw new IllegalStateException("t0ken");
        });
        add("r", "good", () -> {});

        await().until(() -> tries.contains("good"));
        assertThat(tries).containsExactly("passing", "passing", "passing", "lasting", "odd", "good");
        assertThat(givenUp).hasSize(3).startsWith("passing: Down. It was tried 3 times.", "lasting: Gone.");
        assertThat(givenUp.get(2)).contains("IllegalStateException").doesNotContain("t0ken");
    }

    @Test
    void aHungReceiverKeepsABoundedQueueAndHoldsUpNoOther() {
        var release = new CountDownLatch(1);
        IntStream.range(0, 1000).forEach(n -> add("hung", "n" + n, release::await));
        add("other", "other", () -> {});
        await().untilAsserted(() -> assertThat(tries).containsExactlyInAnyOrder("n0", "other"));

        release.countDown();
        await().until(() -> tries.contains("n" + Outbox.MAX_WAITING) && !givenUp.isEmpty());
        assertThat(tries).hasSize(Outbox.MAX_WAITING + 2);
        assertThat(givenUp).singleElement().asString().startsWith("n999: 100 others were waiting");
    }

    @Test
    void receiversThatAskForAWaitHoldNoThread() {
        IntStream.range(0, 300)
                .forEach(n -> add("busy" + n, "busy", () -> {
                    throw DeliveryException.retryable("Busy.", Duration.ofHours(1));
                }));
        add("other", "other", () -> {});
        await().untilAsserted(() -> assertThat(tries).hasSize(301).contains("other"));
        assertThat(givenUp).isEmpty();
    }

    private void add(String receiver, String name, Attempt attempt) {
        outbox.add(receiver, "shop", new Outbox.Delivery() {
            @Override
            public void attempt() throws DeliveryException, InterruptedException {
                tries.add(name);
                attempt.run();
            }

            @Override
            public void giveUp(String why) {
                givenUp.add(name + ": " + why);
            }
        });
    }
}
