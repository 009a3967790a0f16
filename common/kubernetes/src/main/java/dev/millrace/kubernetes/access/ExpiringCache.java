package dev.millrace.kubernetes.access;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Remembers a bounded number of answers for a short time. */
final class ExpiringCache<K, V> {
    private record Answer<V>(V value, Instant expiry) {}

    private final Duration lifetime;
    private final InstantSource clock;
    private final Map<K, Answer<V>> answers;

    ExpiringCache(int capacity, Duration lifetime, InstantSource clock) {
        this.lifetime = lifetime;
        this.clock = clock;
        this.answers = Collections.synchronizedMap(new LinkedHashMap<K, Answer<V>>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<K, Answer<V>> eldest) {
                return size() > capacity;
            }
        });
    }

    V get(K key, Supplier<V> ask) {
        var now = clock.instant();
        var answer = answers.get(key);
        if (answer == null || !now.isBefore(answer.expiry())) {
            answer = new Answer<>(ask.get(), now.plus(lifetime));
            answers.put(key, answer);
        }
        return answer.value();
    }
}
