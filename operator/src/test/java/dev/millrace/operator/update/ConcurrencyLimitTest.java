package dev.millrace.operator.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConcurrencyLimitTest {
    private final List<String> woken = new ArrayList<>();

    @Test
    void givesAFreedPlaceToTheLongestWaiting() {
        var concurrency = new ConcurrencyLimit(1, 0, () -> Stream.of(id("a/running")), id -> woken.add(id.getName()));
        assertThat(concurrency.admit(id("a/late"), at(2))).isFalse();
        assertThat(concurrency.admit(id("b/early"), at(1))).isFalse();

        concurrency.leave(id("a/running"));

        assertThat(woken).containsExactly("early");
        assertThat(concurrency.admit(id("a/late"), at(2))).isFalse();
        assertThat(concurrency.admit(id("b/early"), at(1))).isTrue();
    }

    @Test
    void letsOtherNamespacesPassOneThatIsFull() {
        var concurrency = new ConcurrencyLimit(3, 2, Stream::empty, id -> {});
        var asking = List.of("a/1", "a/2", "a/3", "b/1", "b/2");
        assertThat(asking.stream().filter(name -> concurrency.admit(id(name), at(asking.indexOf(name)))))
                .containsExactly("a/1", "a/2", "b/1");
    }

    private static ResourceID id(String name) {
        return new ResourceID(name.substring(2), name.substring(0, 1));
    }

    private static Instant at(int second) {
        return Instant.ofEpochSecond(second);
    }
}
